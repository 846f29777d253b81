// A form, built from the fields that the server describes.
import { element } from "./dom.js";

const HINTS = { money: "$", percent: "%" };

// `send` gets what was typed, by field. What it throws is shown beside the field that it names.
export function form(fields, { submit, send, values = {} }) {
  const rows = new Map(fields.map((field) => [field.name, row(field, values[field.name])]));
  const group = (essential) => fields.filter((field) => field.essential === essential).map((field) => rows.get(field.name));
  const more = element("details", "", element("summary", "", "More options"), element("div", "inputs", ...group(false)));
  const trouble = Object.assign(element("p", "notice"), { hidden: true, role: "alert" });
  const button = element("button", "primary", submit);
  const made = element("form", "", element("div", "inputs", ...group(true)), ...(group(false).length ? [more] : []), trouble, button);
  made.noValidate = true; // the server's words name the cure
  made.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    try {
      await send(Object.fromEntries(fields.map((field) => [field.name, typed(field, rows.get(field.name))])));
    } catch (error) {
      const beside = Object.keys(error.fields ?? {}).filter((name) => rows.has(name));
      for (const [name, each] of rows) mark(each, error.fields?.[name] ?? "");
      Object.assign(trouble, { textContent: error.message, hidden: beside.length > 0 });
      more.open ||= Boolean(more.querySelector("[aria-invalid=true]"));
      made.querySelector("[aria-invalid=true]")?.focus();
      (made.querySelector("[aria-invalid=true]") ?? trouble).scrollIntoView({ block: "center" });
    }
    button.ariaDisabled = "false";
  });
  return made;
}

function row(field, value) {
  const id = `field-${field.name}`;
  const input = Object.assign(control(field, value), { id, required: field.required });
  input.setAttribute("aria-describedby", `${id}-problem ${id}-help`);
  const label = Object.assign(element("label", "", field.label), { htmlFor: id });
  const needed = Object.assign(element("small", "", field.required ? "needed" : ""), { ariaHidden: "true" });
  const problem = Object.assign(element("p", "problem"), { id: `${id}-problem` });
  const help = Object.assign(element("p", "aside", field.help), { id: `${id}-help` });
  const parts = field.kind === "flag" ? [input, label] : [label, needed, input];
  return element("div", `input ${field.kind}`, ...parts, problem, help);
}

function control(field, value) {
  if (field.kind === "flag") return Object.assign(element("input"), { type: "checkbox", checked: field.default === "true" });
  if (field.kind === "choice") {
    const choices = field.default ? field.choices : ["", ...field.choices];
    return Object.assign(element("select", "", ...choices.map((choice) => new Option(choice))), { value: value ?? field.default });
  }
  // Amounts and rates keep the whole keyboard, since a numeric one has no "k" or "%".
  return Object.assign(element("input"), {
    type: field.kind === "date" ? "date" : "text",
    inputMode: field.kind === "number" ? "decimal" : "text",
    autocomplete: "off",
    maxLength: 200,
    placeholder: field.default || (HINTS[field.kind] ?? ""),
    value: value ?? "",
  });
}

// A choice left at its default is not sent, so that the worksheet does not call it given.
function typed(field, made) {
  const input = made.querySelector("input, select");
  const value = field.kind === "flag" ? String(input.checked) : input.value.trim();
  return ["flag", "choice"].includes(field.kind) && value === field.default ? "" : value;
}

function mark(made, problem) {
  made.querySelector(".problem").textContent = problem;
  made.querySelector("input, select").ariaInvalid = String(Boolean(problem));
}
