/** Reads a module's custom sections, without compiling it. */

import { DeviceError } from "../errors.ts";
import { bytesOf } from "../platform.ts";
import type { Manifest } from "./manifest.ts";
import type { Shaders } from "./shaders.ts";

const VERSION = 1;
const HEADER = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

export function moduleError(problem: string): DeviceError {
  return new DeviceError("module", `cannot load the module: ${problem}`);
}

export class StoredModule {
  readonly bytes: Uint8Array;
  readonly manifest: Manifest;
  readonly #sections: Map<string, Uint8Array>;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.#sections = customSections(bytes);
    const manifest = this.#json<Manifest>("cuda2wasm.manifest");
    if (!manifest) throw moduleError("it is WebAssembly that cuda2wasm did not write");
    if (manifest.version !== VERSION) {
      throw moduleError(`its format is ${manifest.version}, and this runtime reads ${VERSION}`);
    }
    this.manifest = manifest;
  }

  /** The first bytes of the globals. */
  data(): Uint8Array {
    return this.#sections.get("cuda2wasm.data") ?? new Uint8Array();
  }

  shaders(): Shaders | undefined {
    return this.#json("cuda2wasm.wgsl");
  }

  #json<T>(name: string): T | undefined {
    const section = this.#sections.get(name);
    try {
      return section && JSON.parse(decode(section));
    } catch {
      throw moduleError(`its section ${name} is damaged`);
    }
  }
}

/** A module's kernels, with their parameters, and its variables. */
export function readManifest(module: ArrayBufferView): Manifest {
  return new StoredModule(bytesOf(module)).manifest;
}

function decode(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

function customSections(bytes: Uint8Array): Map<string, Uint8Array> {
  if (HEADER.some((byte, index) => bytes[index] !== byte)) {
    throw moduleError("it is not WebAssembly, so compile CUDA source first");
  }
  let at = HEADER.length;
  /** Reads a length, and gives the end of what it counts. */
  const end = () => {
    let [length, byte] = [0, 0x80];
    for (let weight = 1; byte & 0x80; weight *= 0x80) {
      byte = bytes[at++] ?? 0;
      length += (byte & 0x7f) * weight;
    }
    if (!(at + length <= bytes.length)) throw moduleError("it is cut short");
    return at + length;
  };
  const sections = new Map<string, Uint8Array>();
  while (at < bytes.length) {
    const [id, sectionEnd] = [bytes[at++], end()];
    if (id === 0) {
      const nameEnd = end();
      sections.set(decode(bytes.subarray(at, nameEnd)), bytes.subarray(nameEnd, sectionEnd));
    }
    at = sectionEnd;
  }
  return sections;
}
