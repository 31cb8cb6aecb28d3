/** The fields for each kernel's launch, and for each parameter and variable. */

import { typeName, type Field, type Manifest } from "cuda2wasm";
import { byId, make } from "./dom.ts";
import { suggestion } from "./inputs.ts";
import { FIRST_STEP, type Project, type Step } from "./project.ts";

/** Shows the fields that `manifest` needs, and gives the project a value for each new one. */
export function showForm({ kernels, globals }: Manifest, project: Project): void {
  const steps = kernels.flatMap(({ name }) => {
    if (!project.steps.has(name)) project.steps.set(name, { ...FIRST_STEP });
    return stepFields(name, project.steps.get(name)!);
  });
  byId("steps").replaceChildren(...steps);

  const params = new Map(kernels.flatMap((kernel) => kernel.params).map((it) => [it.name, it]));
  for (const { name, type } of params.values()) {
    if (!project.inputs.has(name)) project.inputs.set(name, suggestion(type));
  }
  const input = ({ name, type }: Field) => {
    const field = textField(name, project.inputs.get(name) ?? "", (text) =>
      project.inputs.set(name, text),
    );
    field.placeholder = params.has(name) ? "" : "as declared";
    return make("label", { title: `${typeName(type)} ${name}` }, make("code", {}, name), field);
  };
  byId("inputs").replaceChildren(...[...params.values(), ...globals.variables].map(input));
}

function stepFields(kernel: string, step: Step): HTMLElement[] {
  const runs = make("input", { type: "checkbox", checked: step.runs });
  runs.addEventListener("input", () => (step.runs = runs.checked));
  const sizes = (["grid", "block", "shared"] as const).map((key) =>
    make(
      "label",
      {},
      key,
      textField(`${kernel} ${key}`, step[key], (text) => (step[key] = text)),
    ),
  );
  return [make("label", { title: kernel }, runs, make("code", {}, kernel)), ...sizes];
}

function textField(
  ariaLabel: string,
  value: string,
  edited: (text: string) => void,
): HTMLInputElement {
  const field = make("input", {
    type: "text",
    value,
    ariaLabel,
    spellcheck: false,
    autocomplete: "off",
  });
  field.addEventListener("input", () => edited(field.value));
  return field;
}
