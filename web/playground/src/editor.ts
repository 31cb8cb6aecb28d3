/** CodeMirror, for the source and for the WGSL that it becomes. */

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { cpp } from "@codemirror/lang-cpp";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, type Text } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  MatchDecorator,
  ViewPlugin,
  highlightActiveLine,
  keymap,
  lineNumbers,
  type ViewUpdate,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { Diagnostic } from "cuda2wasm/compiler";

export const FILE = "kernel.cu";

const CUDA_WORDS = /\b(__\w+|threadIdx|blockIdx|blockDim|gridDim|warpSize|atomic[A-Z]\w*)\b/g;
const WGSL_WORDS = /@\w+|\b(fn|let|var|loop|override|workgroupBarrier)\b/g;

/** C++, and the words that a language adds to it. */
function highlighting(regexp: RegExp): Extension {
  const words = new MatchDecorator({ regexp, decoration: Decoration.mark({ class: "cuda" }) });
  const marks = ViewPlugin.define(
    (view) => ({
      found: words.createDeco(view),
      update(update: ViewUpdate) {
        this.found = words.updateDeco(update, this.found);
      },
    }),
    { decorations: ({ found }) => found },
  );
  return [lineNumbers(), cpp(), syntaxHighlighting(classHighlighter), marks];
}

export class Editor {
  readonly #view: EditorView;

  private constructor(parent: HTMLElement, label: string, extensions: Extension) {
    const named = EditorView.contentAttributes.of({ "aria-label": label });
    this.#view = new EditorView({ parent, extensions: [named, extensions] });
  }

  /** `edited` hears of the user's changes only. */
  static forCuda(parent: HTMLElement, edited: (text: string) => void): Editor {
    // The page runs the project on this key.
    const keys = defaultKeymap.filter(({ key }) => key !== "Mod-Enter");
    return new Editor(parent, "CUDA source", [
      highlighting(CUDA_WORDS),
      EditorView.lineWrapping,
      [history(), bracketMatching(), indentOnInput(), indentUnit.of("    "), highlightActiveLine()],
      keymap.of([...keys, ...historyKeymap, ...lintKeymap, indentWithTab]),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        const isOwn = transactions.some((change) => change.isUserEvent("open"));
        if (docChanged && !isOwn) edited(state.doc.toString());
      }),
    ]);
  }

  static forWgsl(parent: HTMLElement): Editor {
    return new Editor(parent, "WGSL", [highlighting(WGSL_WORDS), EditorState.readOnly.of(true)]);
  }

  /** Undo brings the old text back. */
  show(text: string): void {
    const changes = { from: 0, to: this.#view.state.doc.length, insert: text };
    this.#view.dispatch({
      changes,
      selection: { anchor: 0 },
      scrollIntoView: true,
      userEvent: "open",
    });
  }

  /** Underlines each diagnostic's place. */
  mark(diagnostics: Diagnostic[]): void {
    const { state } = this.#view;
    const marks = diagnostics.flatMap(({ range, severity, message, help }) => {
      if (range?.file !== FILE) return [];
      return {
        from: offsetOf(state.doc, range.line, range.column),
        to: offsetOf(state.doc, range.endLine, range.endColumn),
        severity: severity === "remark" ? ("info" as const) : severity,
        message: help ? `${message}\n${help}` : message,
      };
    });
    this.#view.dispatch(setDiagnostics(state, marks));
  }
}

/** The compiler's columns count characters, and the editor's count UTF-16 units. */
function offsetOf(doc: Text, line: number, column: number): number {
  if (line > doc.lines) return doc.length;
  const { from, text } = doc.line(line);
  return from + [...text].slice(0, column - 1).join("").length;
}
