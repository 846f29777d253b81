// The parts of an answer, in the order that they are read.
import * as api from "./api.js";
import { author, element, fromTemplate, spaced, terms } from "./dom.js";
import { prose } from "./figures.js";
import { action } from "./panel.js";
import { proposal } from "./proposals.js";
import { worksheets } from "./worksheets.js";

// `context` has `ask`, for a suggestion, and may have the `steps` that were shown and a rating as `helpful`.
export function answerParts(answer, context) {
  const parts = [reading, prose, suggestions, warnings, proposal, worksheets, workings, closing];
  return parts.flatMap((part) => part(answer, context));
}

export function plainParts(text) {
  const paragraphs = text.split("\n").map((line) => element("p", "", line));
  return [element("div", "prose", ...paragraphs), element("p", "aside", "An earlier version kept only this answer's text.")];
}

function reading(answer) {
  return answer.reading ? element("p", "reading", answer.reading) : [];
}

function suggestions(answer, { ask }) {
  const items = answer.suggestions.map((question) => element("li", "", action(question, () => ask(question))));
  return items.length ? Object.assign(element("ul", "suggestions", ...items), { ariaLabel: "Questions to ask instead" }) : [];
}

function warnings(answer) {
  const items = answer.warnings.map((warning) => element("li", "", warning));
  return items.length ? element("ul", "notice", ...items) : [];
}

function workings(answer, { steps }) {
  const tools = new Set(answer.tools.map((use) => spaced(use.name) + (use.ok ? "" : " (failed)")));
  const figures = terms("terms workings", [
    ...(answer.confidence ? [["Confidence", `${Math.round(answer.confidence * 100)}%`]] : []),
    ["Tools", [...tools].join(", ") || "none"],
    ["Worded by", author(answer.model)],
    ["Tokens", (answer.input_tokens + answer.output_tokens).toLocaleString("en")],
    ["Cost", Number(answer.cost) ? `$${Number(answer.cost).toFixed(4)}` : "$0"],
    ["Time", `${answer.seconds.toFixed(2)} s`],
  ]);
  return element("details", "method", element("summary", "", "How this was answered"), steps ?? "", figures);
}

function closing(answer, { helpful }) {
  const trace = element("span", "trace", "Trace ", element("code", "", answer.trace_id));
  const smallPrint = element("p", "", `${answer.disclaimer} `, trace);
  return element("div", "closing", smallPrint, thumbs(answer, helpful));
}

function thumbs(answer, rated) {
  const made = fromTemplate("thumbs");
  const [note, ...buttons] = made.children;
  const rate = async (chosen) => {
    const { helpful, unhelpful } = await api.rate(answer.trace_id, chosen.value === "up");
    for (const button of buttons) button.ariaPressed = String(button === chosen);
    return `Noted. ${helpful} of ${helpful + unhelpful} rated helpful.`;
  };
  for (const button of buttons) {
    button.ariaPressed = String(rated === (button.value === "up"));
    button.addEventListener("click", async () => {
      note.textContent = await rate(button).catch((error) => error.message);
    });
  }
  return made;
}
