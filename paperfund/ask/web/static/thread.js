// The conversation on screen: each question's way from steps to answer. The address names it, so a reload keeps it.
import { answerParts, plainParts } from "./answer.js";
import * as api from "./api.js";
import { element, fromTemplate, spaced } from "./dom.js";
import { closePanel } from "./panel.js";
import { markWithdrawn } from "./proposals.js";

const exchanges = document.getElementById("exchanges");
const field = document.getElementById("question");
const askButton = field.form.querySelector("button");

const current = () => new URLSearchParams(location.hash.slice(1)).get("conversation");
export const addressOf = (conversation) => `#${new URLSearchParams({ conversation })}`;
export const isBusy = () => askButton.ariaDisabled === "true";

// Shows the conversation that the address names, or none.
export async function restore() {
  const wanted = current();
  exchanges.replaceChildren();
  if (!wanted) return scrollTo(0, 0);
  const past = await api.conversation(wanted).catch((error) => {
    if (error.code === "not_found") forget(wanted);
    throw error;
  });
  if (wanted !== current()) return;
  exchanges.replaceChildren();
  for (const { question, text, answer, helpful } of past) {
    begin(question).append(...(answer ? answerParts(answer, { ask, helpful }) : plainParts(text)));
  }
  exchanges.lastChild.scrollIntoView();
}

export function forget(conversation) {
  if (conversation !== current()) return;
  history.replaceState(null, "", location.pathname);
  exchanges.replaceChildren();
}

export async function ask(question) {
  if (isBusy()) return;
  const exchange = begin(question);
  const steps = Object.assign(element("ol", "steps"), { ariaLabel: "Steps" });
  exchange.append(steps);
  exchange.scrollIntoView();
  exchange.ariaBusy = askButton.ariaDisabled = "true";
  try {
    finish(exchange, await api.ask(question, current(), (step) => showStep(steps, step)), steps);
  } catch (error) {
    steps.remove();
    exchange.append(element("p", "notice", error.message));
    field.value ||= question;
  }
  exchange.ariaBusy = askButton.ariaDisabled = "false";
  exchange.scrollIntoView();
}

// A refusal is thrown, for the form to show.
export async function submit(tool, values) {
  if (isBusy()) throw new Error("A question is still being answered. Try again when it is done.");
  const answer = await api.submit(tool, values, current());
  closePanel();
  const exchange = begin(answer.question);
  finish(exchange, answer);
  exchange.scrollIntoView();
  Object.assign(exchange, { tabIndex: -1 }).focus({ preventScroll: true });
}

function begin(question) {
  const exchange = fromTemplate("exchange");
  exchange.querySelector("h2").textContent = question;
  exchange.classList.toggle("long", question.length > 60);
  exchanges.append(exchange);
  return exchange;
}

function finish(exchange, answer, steps) {
  if (!exchange.isConnected) return; // the reader has moved to another conversation
  history.replaceState(null, "", addressOf(answer.conversation));
  if (answer.proposal) markWithdrawn(answer.proposal.record);
  exchange.append(...answerParts(answer, { ask, steps }));
}

function showStep(steps, { step, tool, ok }) {
  if (step === "observe") {
    const running = steps.querySelector(".running");
    running?.classList.replace("running", ok ? "worked" : "failed");
    if (!ok) running?.append(" (failed)");
  } else if (step === "act") {
    steps.append(element("li", "running", `Tool: ${spaced(tool ?? "unknown")}`));
  } else {
    steps.append(element("li", "", step === "reason" ? "Reason" : "Check the facts"));
  }
}
