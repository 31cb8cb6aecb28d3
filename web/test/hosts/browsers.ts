/** The machine's own browsers. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, type Browser } from "playwright-core";

export type BrowserName = "chromium" | "firefox";

/** Where a browser is: as the variable `CHROMIUM` or `FIREFOX` says, or else on the path. */
export function findBrowser(name: BrowserName): string | undefined {
  const folders = process.env["PATH"]?.split(delimiter) ?? [];
  return (
    process.env[name.toUpperCase()] ?? folders.map((folder) => join(folder, name)).find(existsSync)
  );
}

/** Why tests that need a browser are skipped, if they are. */
export function lacking(name: BrowserName): string | false {
  return !findBrowser(name) && `${name} is not on the path, and ${name.toUpperCase()} is not set`;
}

/** Without a GPU, Chromium's WebGPU runs on SwiftShader. */
export function launch(name: "chromium"): Promise<Browser> {
  const executablePath = findBrowser(name)!;
  return chromium.launch({ executablePath, args: ["--enable-unsafe-webgpu", "--disable-quic"] });
}
