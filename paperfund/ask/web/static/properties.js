// The property records. Each change is proposed in the conversation, and made only when confirmed there.
import * as api from "./api.js";
import { element, terms } from "./dom.js";
import { form } from "./forms.js";
import { action, loadPanel, showPanel } from "./panel.js";
import { submit } from "./thread.js";

const READ_ONLY = "This server only reads. To add, change or remove a property here, start it with --allow-writes.";

export function showProperties() {
  return loadPanel("Properties", async () => {
    const { records, form: described, can_write } = await api.properties();
    const fields = described.fields.filter((field) => field.name !== "action");
    const propose = (values) => submit(described.tool, values);
    const rows = records.map((record) => entry(record, fields, can_write && propose));
    return [
      element("p", "aside", records.length ? described.description : "No property is on record."),
      ...(rows.length ? [element("ul", "rows", ...rows)] : []),
      can_write ? action("Add a property", () => add(fields, propose), "primary") : element("p", "notice", READ_ONLY),
    ];
  });
}

function entry(record, fields, propose) {
  const details = fields.filter((field) => field.name !== "name");
  const known = details.filter((field) => record[field.name]).map((field) => [field.label, record[field.name]]);
  const made = element("li", "", element("div", "", element("h3", "", record.name), terms("terms", known)));
  if (!propose) return made;
  const remove = () => propose({ action: "remove", name: record.name }).catch((error) => showPanel("Properties", element("p", "notice", error.message)));
  const buttons = [action("Change", () => change(record, details, propose)), action("Remove", remove)];
  for (const button of buttons) button.ariaLabel = `${button.textContent} ${record.name}`;
  made.append(element("div", "choices", ...buttons));
  return made;
}

function add(fields, propose) {
  const needed = fields.map((field) => ({ ...field, required: field.required || field.name === "value" }));
  showPanel("Add a property", form(needed, { submit: "Review", send: (values) => propose({ ...values, action: "add" }) }));
}

// Only what was edited is sent, so that an old form does not put back what has changed since it opened.
function change(record, fields, propose) {
  const send = async (values) => {
    const edited = Object.entries(values).filter(([name, value]) => value !== record[name]);
    if (!edited.length) throw new Error("Nothing differs from the record. Edit a field, or close this.");
    return propose({ ...Object.fromEntries(edited), action: "change", name: record.name });
  };
  showPanel(`Change ${record.name}`, form(fields, { submit: "Review", send, values: record }));
}
