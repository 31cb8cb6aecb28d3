/** A stretch of source. Lines and columns count from 1, in characters, and the end is past it. */
export interface SourceRange {
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

/** A message about the user's code. */
export interface Diagnostic {
  severity: "error" | "warning" | "remark";
  message: string;
  /** Where, outside any macro. */
  range: SourceRange | null;
  /** Related places and facts. */
  notes: { message: string; range: SourceRange | null }[];
  /** A way out. */
  help: string | null;
  /** All of that as the command line shows it, with the source line. */
  rendered: string;
}

/** The source does not compile. The message has every diagnostic as text. */
export class CompileError extends Error {
  override name = "CompileError";
  /** Errors and warnings. */
  readonly diagnostics: Diagnostic[];

  /** The checker has a copy of this class, and either is to match the errors of both. */
  static override [Symbol.hasInstance](value: unknown): value is CompileError {
    return value instanceof Error && value.name === "CompileError";
  }

  constructor(diagnostics: Diagnostic[]) {
    super(diagnostics.map(({ rendered }) => rendered).join("\n\n"));
    this.diagnostics = diagnostics;
  }
}

/** An error that points nowhere. */
export function failure(message: string): CompileError {
  const rendered = `error: ${message}`;
  return new CompileError([
    { severity: "error", message, range: null, notes: [], help: null, rendered },
  ]);
}
