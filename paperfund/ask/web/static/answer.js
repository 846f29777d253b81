// The parts of an answer, in the order that they are read.
import * as api from "./api.js";
import { author, element, fromTemplate, spaced, terms } from "./dom.js";
import { prose } from "./figures.js";
import { worksheets } from "./worksheets.js";

export function answerParts(answer) {
  return [prose, warnings, worksheets, proposal, workings, closing].flatMap((part) => part(answer));
}

function warnings(answer) {
  const items = answer.warnings.map((warning) => element("li", "", warning));
  return items.length ? element("ul", "notice", ...items) : [];
}

function proposal(answer) {
  if (!answer.proposal) return [];
  const made = fromTemplate("proposal");
  made.querySelector(".entry").textContent = answer.proposal.description;
  for (const button of made.querySelectorAll("button")) {
    button.addEventListener("click", () => settle(made, answer.proposal, button.value));
  }
  return made;
}

async function settle(box, proposed, choice) {
  const [choices, outcome] = box.querySelectorAll(".choices, .outcome");
  choices.hidden = true;
  outcome.textContent = "Sending…";
  outcome.focus();
  try {
    outcome.textContent = (await api.settle(proposed, choice)).message;
    box.querySelector(".kicker").textContent = choice === "confirm" ? "Confirmed" : "Cancelled";
  } catch (error) {
    outcome.textContent = error.message;
    // A second try is safe, since the server carries out a proposal at most once.
    choices.hidden = ["bad_input", "failed"].includes(error.code);
  }
}

function workings(answer) {
  const tools = new Set(answer.tools.map((use) => spaced(use.name) + (use.ok ? "" : " (failed)")));
  return terms("terms workings", [
    ["Confidence", `${Math.round(answer.confidence * 100)}%`],
    ["Tools", [...tools].join(", ") || "none"],
    ["Worded by", author(answer.model)],
    ["Tokens", (answer.input_tokens + answer.output_tokens).toLocaleString("en")],
    ["Cost", Number(answer.cost) ? `$${Number(answer.cost).toFixed(4)}` : "$0"],
    ["Time", `${answer.seconds.toFixed(2)} s`],
  ]);
}

function closing(answer) {
  const trace = element("span", "trace", "Trace ", element("code", "", answer.trace_id));
  const smallPrint = element("p", "", `${answer.disclaimer} `, trace);
  return element("div", "closing", smallPrint, thumbs(answer));
}

function thumbs(answer) {
  const made = fromTemplate("thumbs");
  const [note, ...buttons] = made.children;
  const rate = async (chosen) => {
    const { helpful, unhelpful } = await api.rate(answer.trace_id, chosen.value === "up");
    for (const button of buttons) button.ariaPressed = String(button === chosen);
    return `Noted. ${helpful} of ${helpful + unhelpful} rated helpful.`;
  };
  for (const button of buttons) {
    button.addEventListener("click", async () => {
      note.textContent = await rate(button).catch((error) => error.message);
    });
  }
  return made;
}
