/** Joins the parts of the page. Only an example runs without being asked. */

import { DeviceError, type Backend } from "cuda2wasm";
import { byId, make, messageOf, Switch, tell } from "./dom.ts";
import { EXAMPLES } from "./examples.ts";
import { fromFragment, fromJson, toFragment, toJson, type Project } from "./project.ts";
import { Results } from "./results.ts";
import { Runner, type Job } from "./runner.ts";
import { Source } from "./source.ts";
import { keep, recall } from "./storage.ts";
import { Tabs } from "./tabs.ts";

const [DRAFT, LINK] = ["Draft ", "Shared link"];

const [status, menu] = [byId("status"), byId<HTMLSelectElement>("example")];
const [live, stop] = [byId<HTMLInputElement>("live"), byId<HTMLButtonElement>("stop")];
const results = new Results();
const runner = new Runner(results);
const source = new Source(() => {
  runner.forget();
  saveDraft();
});
const tabs = new Tabs(() => void source.showWgsl());
const backend = new Switch<Backend>("backend", () => stop.disabled || run());
/** The projects that the menu offers, as JSON. */
const projects = new Map(EXAMPLES.map(([name, example]) => [name, toJson(example)]));

let project: Project;
let current = { stopper: new AbortController(), ended: Promise.resolve() };

/** Starts a job, once the one before it has stopped. */
function start(work: (job: Job) => Promise<unknown>): void {
  const [before, stopper] = [current, new AbortController()];
  const { signal } = stopper;
  const attempt = async () => {
    await before.ended;
    signal.throwIfAborted();
    tell(status, "Running…");
    await work({ compiled: await source.compiled(), project, signal });
  };
  before.stopper.abort();
  stop.disabled = false;
  const ended = attempt()
    .catch((error) => signal.aborted || fail(error))
    .then(() => void (stop.disabled ||= current.stopper === stopper));
  current = { stopper, ended };
}

function fail(error: unknown): void {
  const message = messageOf(error);
  tell(status, message, true);
  if (!(error instanceof DeviceError) || !error.place) return;
  const range = { ...error.place, endLine: error.place.line, endColumn: Infinity };
  source.mark([{ severity: "error", message, range, notes: [], help: null, rendered: message }]);
}

function run(): void {
  start((job) => runner.run(job, backend.value));
}

function offer(name: string, json: string): void {
  if (!projects.has(name)) menu.prepend(make("option", {}, name));
  projects.set(name, json);
  menu.value = name;
}

function open(name: string): void {
  current.stopper.abort();
  project = fromJson(projects.get(name)!);
  menu.value = name;
  live.checked = project.live;
  byId("output").textContent = "";
  runner.forget();
  results.open(project);
  source.open(project);
  if (name === LINK)
    return tell(status, "This came from a link. Nothing runs until you press Run.");
  history.replaceState(null, "", location.pathname + location.search);
  if (name.startsWith(DRAFT)) tell(status, "This is your draft, which this browser keeps.");
  else run();
}

/** Editing an example or a link starts a new draft, so that none is overwritten. */
function saveDraft(): void {
  // Swedish dates sort by time.
  const name = menu.value.startsWith(DRAFT) ? menu.value : DRAFT + new Date().toLocaleString("sv");
  const json = toJson(project);
  offer(name, json);
  // A reload would otherwise bring back the link's source.
  if (keep(name, json)) history.replaceState(null, "", location.pathname + location.search);
}

async function openLink(): Promise<void> {
  try {
    offer(LINK, toJson(await fromFragment(location.hash.slice(1))));
    open(LINK);
  } catch {
    tell(status, "This link is cut short, too large, or not from this playground.", true);
  }
}

async function share(): Promise<void> {
  history.replaceState(null, "", `#${await toFragment(project)}`);
  const copied = await navigator.clipboard?.writeText(location.href).then(
    () => true,
    () => false,
  );
  tell(status, `The link is in the address bar${copied ? ", and was copied" : ""}.`);
}

async function download(): Promise<void> {
  const module = new Blob([(await source.compiled()).wasm], { type: "application/wasm" });
  const href = URL.createObjectURL(module);
  make("a", { href, download: "kernel.wasm" }).click();
  URL.revokeObjectURL(href);
}

function switchTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  keep("theme", (style.colorScheme = isDark ? "light" : "dark"));
}

const BUTTONS: Record<string, () => unknown> = {
  share,
  download,
  theme: switchTheme,
  compare: () => start((job) => runner.compare(job)),
  check() {
    tabs.show("findings");
    start(async (job) => source.mark(await runner.check(job)));
  },
  stop() {
    current.stopper.abort();
    tell(status, "Stopped.");
    byId("run").focus();
  },
};
for (const [id, action] of Object.entries(BUTTONS)) {
  byId(id).addEventListener("click", () => Promise.resolve().then(action).catch(fail));
}
byId("launch").addEventListener("submit", (event) => {
  event.preventDefault();
  run();
});
byId("launch").addEventListener("input", () => menu.value.startsWith(DRAFT) && saveDraft());
live.addEventListener("input", () => (project.live = live.checked));
menu.addEventListener("change", () => open(menu.value));
addEventListener("hashchange", () => location.hash && openLink());
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  run();
});

const kept = recall();
document.documentElement.style.colorScheme = kept.get("theme") ?? "";
menu.append(...EXAMPLES.map(([name]) => make("option", {}, name)));
tabs.show("result");
for (const [name, json] of kept) if (name.startsWith(DRAFT)) offer(name, json);
if (location.hash) {
  offer(LINK, toJson({ ...EXAMPLES[0]![1], source: "" }));
  open(LINK);
  await openLink();
} else open(menu.value);
