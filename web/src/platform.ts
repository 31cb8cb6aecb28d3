/** What differs between Node and a browser. Bundlers see no import of Node's modules. */

/**
 * Node's `process`, or that of a runtime like it. A bundler's stand-in does not count.
 * @internal
 */
export const node =
  typeof globalThis.process?.getBuiltinModule === "function" ? process : undefined;

type Found = ArrayBuffer | ArrayBufferView | URL | string | Response;

/** Bytes, or where to get them. A string is a URL, or in Node a path. */
export type ByteSource = Found | PromiseLike<Found>;

/** The same memory, as bytes. */
export function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** Fetches a URL, or in Node reads a `file:` URL or a path. */
export async function fetchBytes(source: ByteSource): Promise<Uint8Array> {
  let found = await source;
  if (typeof found === "string" || found instanceof URL) {
    const address = String(found);
    if (node && !/^(https?|data|blob):/.test(address)) {
      const file = address.startsWith("file:") ? new URL(address) : address;
      return node.getBuiltinModule("node:fs/promises").readFile(file);
    }
    found = await fetch(found);
  }
  if (ArrayBuffer.isView(found)) return bytesOf(found);
  if (!("arrayBuffer" in found)) return new Uint8Array(found);
  if (!found.ok) throw new Error(`cannot fetch ${found.url}: the status is ${found.status}`);
  return new Uint8Array(await found.arrayBuffer());
}

/** Where `printf` goes by default. */
export function printToConsole(text: string): void {
  if (node) node.stdout.write(text);
  else console.log(text.replace(/\n$/, ""));
}
