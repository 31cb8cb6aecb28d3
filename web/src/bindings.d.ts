/** What wasm-bindgen makes of the programs in crates/wasm-api. */

declare module "#compiler" {
  export default function initialize(options: { module_or_path: Uint8Array }): Promise<unknown>;
  export function __wbg_reset_state(): void;
  export function compile(text: Uint8Array, request: string, host: object): string;
  export function compileToWgsl(text: Uint8Array, request: string, host: object): string;
}

declare module "#checker" {
  export { default, __wbg_reset_state } from "#compiler";
  export function describe(text: Uint8Array, request: string, host: object): string;
  export function check(
    text: Uint8Array,
    request: string,
    host: object,
    launch: string,
    memory: Uint8Array,
  ): string;
}
