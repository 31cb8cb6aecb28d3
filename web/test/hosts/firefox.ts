/** Playwright cannot drive a stock Firefox, so there page.html asks for its work. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { findBrowser } from "./browsers.ts";

export async function openInFirefox(page: string) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const asked = () => once(server, "request") as Promise<[IncomingMessage, ServerResponse]>;
  const profile = await mkdtemp(join(tmpdir(), "firefox"));
  const url = `${page}#${(server.address() as AddressInfo).port}`;
  const firefox = spawn(findBrowser("firefox")!, ["--headless", "--profile", profile, url], {
    stdio: "ignore",
  });
  let [, waiting] = await asked();
  return {
    async run(request: [string, string]): Promise<string> {
      waiting.setHeader("Access-Control-Allow-Origin", "*").end(JSON.stringify(request));
      const [message, response] = await asked();
      waiting = response;
      const answer = await text(message);
      if (answer.startsWith("!")) throw new Error(answer.slice(1));
      return answer;
    },
    async close(): Promise<void> {
      firefox.kill();
      await once(firefox, "exit");
      server.close().closeAllConnections();
      await rm(profile, { recursive: true, maxRetries: 5 });
    },
  };
}
