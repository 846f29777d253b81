// The conversation: its forms, and each question's way from steps to answer.
import { answerParts } from "./answer.js";
import * as api from "./api.js";
import { author, element, fromTemplate, spaced } from "./dom.js";
import { closeFacts } from "./figures.js";

const byId = (id) => document.getElementById(id);
const field = byId("question");
const askButton = byId("ask").querySelector("button");
let conversation = null;

async function start(refusedToken = "") {
  try {
    introduce(await api.about());
    showTrouble("");
  } catch (error) {
    const needsToken = error.code === "token_needed";
    showTrouble(needsToken ? refusedToken : error.message);
    if (needsToken) showForm("unlock");
  }
}

function introduce(about) {
  document.title = `Ask about ${about.subject} · paperfund`;
  byId("subject").textContent = about.subject;
  byId("desk").textContent = `Answers by ${author(about.model)} · ${about.can_write ? "Records what you confirm" : "Read-only"}`;
  byId("disclaimer").textContent = about.disclaimer;
  byId("examples").replaceChildren(...about.examples.map(example));
  showForm("ask");
}

function example(question) {
  const button = element("button", "", question);
  button.addEventListener("click", () => {
    if (isBusy()) return;
    button.parentElement.remove();
    focusWithoutKeyboard(field);
    ask(question);
  });
  return element("li", "", button);
}

function showForm(id) {
  for (const form of document.forms) form.hidden = form.id !== id;
  focusWithoutKeyboard(byId(id).elements[0]);
}

// On a phone, focus would raise the keyboard over the answer.
function focusWithoutKeyboard(input) {
  if (!matchMedia("(pointer: coarse)").matches) input.focus({ preventScroll: true });
}

function showTrouble(message) {
  Object.assign(byId("trouble"), { textContent: message, hidden: !message });
}

const isBusy = () => askButton.ariaDisabled === "true";

async function ask(question) {
  const exchange = fromTemplate("exchange");
  const steps = exchange.querySelector(".steps");
  exchange.querySelector("h2").textContent = question;
  byId("exchanges").append(exchange);
  exchange.scrollIntoView();
  setBusy(exchange, true);
  try {
    const answer = await api.ask(question, conversation, (step) => showStep(steps, step));
    conversation = answer.conversation;
    exchange.append(...answerParts(answer));
  } catch (error) {
    exchange.append(element("p", "notice", error.message));
    field.value ||= question;
    if (error.code === "token_needed") showForm("unlock");
  }
  setBusy(exchange, false);
  exchange.scrollIntoView();
}

function setBusy(exchange, busy) {
  exchange.ariaBusy = askButton.ariaDisabled = String(busy);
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

byId("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  const question = field.value.trim();
  if (!question || isBusy()) return;
  field.value = "";
  ask(question);
});

byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  api.keepToken(byId("token").value.trim());
  event.target.reset();
  start("That is not the server's token. Check it, and try again.");
});

field.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  field.form.requestSubmit();
});

document.addEventListener("keydown", (event) => event.key === "Escape" && closeFacts());

start();
