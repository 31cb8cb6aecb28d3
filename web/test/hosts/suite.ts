import { after, before, describe, test } from "node:test";
import { HOSTS, chosenHosts, missing, openHost, type Host, type Setting } from "./index.ts";

/** Registers a test for each case of `test/portable/MODULE.ts` on each host. */
export function onEveryHost(module: string, casesOf: (setting: Setting) => object): void {
  for (const name of chosenHosts()) {
    describe(`${module} on ${name}`, { skip: missing(name) }, () => {
      let host: Host;
      before(async () => (host = await openHost(name)));
      after(() => host.close());
      for (const title of Object.keys(casesOf(HOSTS[name]))) {
        test(title, { timeout: 240_000 }, () => host.call<void>(module, title));
      }
    });
  }
}
