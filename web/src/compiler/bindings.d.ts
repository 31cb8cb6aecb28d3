/** What wasm-bindgen makes of crates/wasm-api. */
declare module "#bindings" {
  export interface Host {
    read(path: string): Uint8Array | undefined;
    write(output: Uint8Array): void;
  }
  export type Entry = (text: Uint8Array, request: string, host: Host) => string;

  export default function initialize(options: { module_or_path: Uint8Array }): Promise<unknown>;
  export function __wbg_reset_state(): void;
  export const compile: Entry;
  export const compileToWgsl: Entry;
}
