// The list of calculators, and each one's form.
import * as api from "./api.js";
import { element } from "./dom.js";
import { form } from "./forms.js";
import { action, loadPanel, showPanel } from "./panel.js";
import { submit } from "./thread.js";

const lastTyped = new Map(); // so that one figure can be changed and tried again

export function showCalculators() {
  return loadPanel("Calculators", async () => [element("ul", "rows", ...(await api.forms()).map(entry))]);
}

function entry(described) {
  const open = action(described.title, () => showForm(described), "title");
  return element("li", "", element("div", "", open, element("p", "aside", described.description)));
}

function showForm({ tool, title, description, fields }) {
  const send = (values) => {
    lastTyped.set(tool, values);
    return submit(tool, values);
  };
  const values = Object.fromEntries(Object.entries(lastTyped.get(tool) ?? {}).filter(([, value]) => value));
  const about = element("p", "aside", `${description} Write amounts as 85000 or 85k, and rates as 6.5%.`);
  showPanel(title, about, form(fields, { submit: "Work it out", send, values }));
}
