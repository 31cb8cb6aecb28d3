/** The built playground, in Chromium. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { deflateSync } from "node:zlib";
import { readManifest } from "cuda2wasm";
import type { Browser, Page } from "playwright-core";
import { lacking, launch } from "./hosts/browsers.ts";
import { ROOT } from "./hosts/index.ts";
import { ISOLATION, serve, type Site } from "./hosts/server.ts";

const FOLDER = join(ROOT, "build/playground");
const PATIENCE = 120_000;
const MARKUP = "<img src=x onerror=document.title=1>";

describe("the playground", { skip: lacking("chromium") }, () => {
  let browser: Browser, isolated: Site, plain: Site;
  before(async () => {
    [browser, isolated, plain] = await Promise.all([
      launch("chromium"),
      serve(FOLDER, ISOLATION),
      serve(FOLDER),
    ]);
  });
  after(async () => {
    await browser.close();
    for (const site of [isolated, plain]) site.close();
  });

  function scenario(name: string, steps: (page: Page) => Promise<void>): void {
    test(name, async () => {
      const [page, errors] = [await browser.newPage(), [] as Error[]];
      page.setDefaultTimeout(PATIENCE);
      page.on("pageerror", (error) => errors.push(error));
      await steps(page).finally(() => page.close());
      assert.deepEqual(errors, []);
    });
  }

  const shows = (page: Page, selector: string, hasText: string | RegExp) =>
    page.locator(selector, { hasText }).first().waitFor({ state: "attached" });
  const press = (page: Page, name: string) =>
    page.getByRole("button", { name, exact: true }).click();
  const cells = (page: Page) => page.locator("#view td").allTextContents();

  async function openLink(page: Page, site: Site, project: object): Promise<void> {
    const packed = deflateSync(JSON.stringify({ version: 1, width: 8, ...project }));
    await page.goto(`${site.url}#${packed.toString("base64url")}`);
    await shows(page, "#steps", "grid");
  }

  scenario("the first example runs, and takes new inputs on both back ends", async (page) => {
    await page.goto(isolated.url);
    await shows(page, "#status", "Ran in");
    await page.getByLabel("n", { exact: true }).fill("3");
    await page.getByLabel("c", { exact: true }).fill("zeros:3");
    await page.getByLabel("b", { exact: true }).fill("[10, 20, 30.5]");
    await page.keyboard.press("Enter");
    await shows(page, "#view", "3 in all");
    assert.deepEqual(await cells(page), ["10", "21", "32.5"]);

    await page.getByLabel("b", { exact: true }).fill("@a");
    await page.getByText("WebGPU", { exact: true }).first().click();
    await press(page, "Run");
    await shows(page, "#view td", /^4$/);
    assert.deepEqual(await cells(page), ["0", "2", "4"]);

    await page.getByLabel("a", { exact: true }).fill("ramp:3");
    await press(page, "Run");
    await shows(page, "#status.failed", "`a`: expected `zeros:N`");
  });

  scenario("every example runs, and each live one moves", async (page) => {
    await page.goto(isolated.url);
    await page.getByLabel("Example").selectOption("Reduction");
    await shows(page, "#view td", String((5000 * 4999) / 2));
    const picture = () =>
      page.locator("#view canvas").evaluate((it: HTMLCanvasElement) => it.toDataURL());
    await page.getByLabel("Example").selectOption("Tiled matrix multiply");
    assert.ok((await picture()).length > 10_000);
    for (const example of ["Mandelbrot", "N-body", "Image filter", "Ray tracer"]) {
      await page.getByLabel("Example").selectOption(example);
      await page.waitForFunction(
        (first) => document.querySelector<HTMLCanvasElement>("#view canvas")!.toDataURL() !== first,
        await picture(),
        { polling: 100 },
      );
      await shows(page, "#status", "frames a second");
    }
  });

  scenario("errors appear while typing, and the draft outlives the page", async (page) => {
    await page.goto(isolated.url);
    await page
      .getByLabel("CUDA source")
      .fill("__global__ void k(int* out) { /* 🙂 */ out[0] = missing; }");
    await shows(page, "#problems", "kernel.cu:1:");
    assert.equal(await page.locator(".cm-lintRange-error").textContent(), "missing");
    await page
      .getByLabel("CUDA source")
      .fill("__global__ void k(int* out) { if (!threadIdx.x) out[blockIdx.x] = 7; }");
    await page.reload();
    await shows(page, "#status", "your draft");
    await page.keyboard.press("Control+Enter");
    await shows(page, "#status", "Ran in");
    assert.deepEqual((await cells(page)).slice(0, 5), ["7", "7", "7", "7", "0"]);
  });

  scenario("a link runs nothing until asked, and its text stays text", async (page) => {
    const source = `__global__ void k(int n) { printf("${MARKUP} %d", n); } // ${MARKUP}`;
    const steps = { k: { grid: "1", block: "1" } };
    await openLink(page, isolated, { source, steps, inputs: { n: MARKUP }, live: false });
    await shows(page, "#status", "Nothing runs until");
    assert.equal(await page.locator("#output").textContent(), "");
    await page.getByLabel("n", { exact: true }).fill("5");
    await press(page, "Run");
    await shows(page, "#output", `${MARKUP} 5`);
    assert.equal(await page.locator("main img").count(), 0);

    await press(page, "Copy link");
    await shows(page, "#status", "address bar");
    const other = await browser.newPage();
    other.setDefaultTimeout(PATIENCE);
    await other.goto(page.url());
    await shows(other, "#steps", "grid");
    assert.equal(await other.getByLabel("n", { exact: true }).inputValue(), "5");
    await other.goto(page.url().slice(0, -9));
    await shows(other, "#status.failed", "cut short");
    await other.close();
  });

  scenario("the other panels work by keyboard, and the module downloads", async (page) => {
    await page.goto(isolated.url);
    await shows(page, "#status", "Ran in");
    await page.getByText("Plot").click();
    await page.getByRole("img", { name: "A plot of 1000 values" }).waitFor();
    await page.getByRole("tab", { name: "Result" }).focus();
    await page.keyboard.press("End");
    await shows(page, "#explanation:visible", "takes the vector path");
    await page.keyboard.press("ArrowLeft");
    await shows(page, "#wgsl:visible", "vector_add");
    await page.getByRole("tab", { name: "Times" }).click();
    await press(page, "Time both back ends");
    await shows(page, "#status", "Timed both");
    assert.equal(await page.locator("#comparison td", { hasText: /\d ms/ }).count(), 2);

    const [download] = await Promise.all([
      page.waitForEvent("download"),
      press(page, "Download .wasm"),
    ]);
    assert.equal(
      readManifest(await readFile(await download.path())).kernels[0]?.name,
      "vector_add",
    );
  });

  scenario("the checker finds a missing barrier", async (page) => {
    const source = (wait: string) => `__global__ void flip(int* out) {
      __shared__ int s[256]; s[threadIdx.x] = 1; ${wait}
      out[blockIdx.x * 256 + threadIdx.x] = s[255 - threadIdx.x]; }`;
    await openLink(page, isolated, { source: source("") });
    await press(page, "Check");
    await shows(page, "#findings", /found faults in flip[^]*race/);
    await page.getByLabel("CUDA source").fill(source("__syncthreads();"));
    await press(page, "Check");
    await shows(page, "#findings", "No races or memory errors");
  });

  scenario("a runaway kernel can be stopped where the page is not isolated", async (page) => {
    const source =
      "__global__ void k(volatile int* out, int n) { while (n) out[0] = 1; out[1] = 2; }";
    await openLink(page, plain, { source });
    await press(page, "Run");
    await page.waitForTimeout(1000);
    await press(page, "Stop");
    await page.getByLabel("n", { exact: true }).fill("0");
    await press(page, "Run");
    await shows(page, "#status", "Ran in");
    assert.deepEqual((await cells(page)).slice(0, 2), ["0", "2"]);
  });
});
