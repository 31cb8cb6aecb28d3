/** A worker's entry point. */

import { node } from "../../platform.ts";
import { newMemory, type Command, type Load, type Start } from "../protocol.ts";
import { help } from "./crew.ts";
import { Leader } from "./leader.ts";
import { Runner, type Post } from "./runner.ts";

const parent = node?.getBuiltinModule("node:worker_threads").parentPort;
const port = (parent ?? globalThis) as unknown as MessagePort;
const post: Post = (message, transfer = []) => port.postMessage(message, transfer);

let receive = (start: unknown) => {
  const { role, memory, control } = start as Start;
  const runner = new Runner(memory ?? newMemory(false), control, post);
  post([]);
  if (role === "leader") {
    const leader = new Leader(runner, control, post);
    receive = (commands) => leader.run(commands as Command[]);
  } else {
    let mail = 0;
    receive = (load) => {
      // The leader reports a module that cannot be instantiated.
      runner.load(load as Load);
      help(runner, control, ++mail);
    };
  }
};
port.addEventListener("message", (event) => receive(event.data));
parent?.start();
