/** The places where the built package runs. Each can call the code in `test/portable`. */

import { createRequire } from "node:module";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import type { DeviceOptions } from "cuda2wasm";
import { lacking, launch, type BrowserName } from "./browsers.ts";
import { openInFirefox } from "./firefox.ts";
import { ISOLATION, serve } from "./server.ts";

/** The package's folder. */
export const ROOT = dirname(createRequire(import.meta.url).resolve("cuda2wasm/package.json"));

/** What portable code is told of its host. */
export interface Setting {
  options: Pick<DeviceOptions, "backend" | "threads">;
  /** Whether workers share memory. */
  isolated: boolean;
  browser?: BrowserName;
}

/** A fixed number, so that blocks run at once on a machine of any size. */
const WASM = { backend: "wasm", threads: 3 } as const;

export const HOSTS = {
  node: { options: WASM, isolated: true },
  chromium: { options: WASM, isolated: true, browser: "chromium" },
  "chromium-unisolated": { options: WASM, isolated: false, browser: "chromium" },
  "chromium-webgpu": { options: { backend: "webgpu" }, isolated: false, browser: "chromium" },
  firefox: { options: WASM, isolated: true, browser: "firefox" },
  "firefox-unisolated": { options: WASM, isolated: false, browser: "firefox" },
} satisfies Record<string, Setting>;

export type HostName = keyof typeof HOSTS;

/** Those that the variable `CUDA2WASM_HOSTS` lists, or else all but Firefox's. */
export function chosenHosts(): HostName[] {
  const all = Object.keys(HOSTS) as HostName[];
  const names = process.env["CUDA2WASM_HOSTS"]?.split(",") as HostName[] | undefined;
  const unknown = names?.find((name) => !all.includes(name));
  if (unknown) throw new Error(`there is no host \`${unknown}\`, only ${all.join(", ")}`);
  return names ?? all.filter((name) => !name.startsWith("firefox"));
}

/** Why a host cannot be opened, if it cannot. */
export function missing(name: HostName): string | false {
  const { browser }: Setting = HOSTS[name];
  return browser ? lacking(browser) : false;
}

export interface Host {
  /** Calls the default export of `test/portable/MODULE.ts` with the setting, and with `data` as JSON. */
  call<T>(module: string, data: unknown): Promise<T>;
  close(): Promise<void>;
}

export async function openHost(name: HostName): Promise<Host> {
  const setting: Setting = HOSTS[name];
  const call = (run: typeof invoke, base: string) => (module: string, data: unknown) =>
    run([`${base}build/test/portable/${module}.js`, JSON.stringify([setting, data])]).then(
      JSON.parse,
    );
  if (!setting.browser) return { call: call(invoke, `${pathToFileURL(ROOT)}/`), async close() {} };

  const site = await serve(ROOT, setting.isolated ? ISOLATION : {});
  const url = `${site.url}test/hosts/page.html`;
  if (setting.browser === "firefox") {
    const { run, close } = await openInFirefox(url);
    return { call: call(run, site.url), close: () => close().finally(site.close) };
  }
  const browser = await launch(setting.browser);
  const page = await browser.newPage();
  await page.goto(url);
  return {
    call: call((request) => page.evaluate(invoke, request), site.url),
    close: () => browser.close().finally(site.close),
  };
}

async function invoke([url, values]: [string, string]): Promise<string> {
  return JSON.stringify((await (await import(url)).default(...JSON.parse(values))) ?? null);
}
