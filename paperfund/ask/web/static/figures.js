// Checked text, in which each figure opens the facts behind it.
import { element, fromTemplate, terms } from "./dom.js";

export function prose(answer) {
  const facts = new Map(answer.citations.map((fact) => [fact.id, fact]));
  return element("div", "prose", ...answer.paragraphs.map((each) => paragraph(each, facts)));
}

function paragraph({ text, spans }, facts) {
  const letters = [...text]; // the offsets count code points, which JavaScript's own do not
  const slice = (start, end) => letters.slice(start, end).join("");
  const made = element("p");
  let position = 0;
  for (const { start, end, fact_ids } of spans) {
    made.append(slice(position, start), figure(slice(start, end), fact_ids.map((id) => facts.get(id))));
    position = end;
  }
  made.append(slice(position));
  return made;
}

// Not a <button>, which cannot run on from one line to the next as a quotation must.
function figure(text, facts) {
  const made = element("span", facts[0].unit === "text" ? "figure words" : "figure", text);
  Object.assign(made, { role: "button", tabIndex: 0, ariaExpanded: "false" });
  made.addEventListener("click", () => toggle(made, facts));
  made.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    toggle(made, facts);
  });
  return made;
}

function toggle(chosen, facts) {
  const wasOpen = chosen.ariaExpanded === "true";
  closeFacts();
  if (wasOpen) return;
  const panel = element("div", "facts", ...facts.map(card));
  chosen.ariaExpanded = "true";
  chosen.parentElement.after(panel);
  panel.scrollIntoView({ block: "nearest" });
}

export function closeFacts() {
  document.querySelector(".facts")?.remove();
  document.querySelector(".figure[aria-expanded=true]")?.setAttribute("aria-expanded", "false");
}

function card(fact) {
  const made = fromTemplate("fact");
  made.querySelector(".kicker").textContent = `${fact.name}: ${fact.label}`;
  made.querySelector("b").textContent = fact.unit === "text" ? "" : fact.shown;
  const origin = [["As of", fact.as_of], ["Source", fact.source], ["Formula", fact.formula]];
  made.append(terms("terms", origin.filter(([, value]) => value)));
  return made;
}
