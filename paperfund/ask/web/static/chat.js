// The page: unlocking it, its menu, and the box that a question is typed in.
import * as api from "./api.js";
import { showCalculators } from "./calculators.js";
import { showConversations } from "./conversations.js";
import { author, element } from "./dom.js";
import { closeFacts } from "./figures.js";
import { action, closePanel } from "./panel.js";
import { showProperties } from "./properties.js";
import { ask, isBusy, restore } from "./thread.js";

const byId = (id) => document.getElementById(id);
const field = byId("question");

async function start(refusedToken = "") {
  try {
    introduce(await api.about());
    await showConversation();
  } catch (error) {
    showTrouble(error.code === "token_needed" ? refusedToken : error.message);
  }
}

async function showConversation() {
  showTrouble("");
  await restore().catch((error) => showTrouble(error.message));
}

function introduce(about) {
  document.title = `Ask about ${about.subject} · paperfund`;
  byId("subject").textContent = about.subject;
  byId("desk").textContent = `Answers by ${author(about.model)} · ${about.can_write ? "Records what you confirm" : "Read-only"}`;
  byId("disclaimer").textContent = about.disclaimer;
  byId("examples").replaceChildren(...about.examples.map(example));
  byId("menu").replaceChildren(
    action("New", () => (location.hash ? (location.hash = "") : showConversation())),
    action("Conversations", () => showConversations(about.is_shared)),
    action("Calculators", showCalculators),
    ...(about.tools.includes("properties") ? [action("Properties", showProperties)] : []),
  );
  setLocked(false);
}

function example(question) {
  const choose = () => {
    if (isBusy()) return;
    focusWithoutKeyboard(field);
    ask(question);
  };
  return element("li", "", action(question, choose));
}

// Locked, the page is only the prompt, so no length of conversation can push that off the screen.
function setLocked(locked) {
  byId("unlock").hidden = !locked;
  byId("unlocked").hidden = byId("menu").hidden = locked;
  byId("sign-out").hidden = locked || !api.hasToken();
  if (locked) closePanel();
  scrollTo(0, 0);
  focusWithoutKeyboard(locked ? byId("token") : field);
}

// On a phone, focus would raise the keyboard over the answer.
function focusWithoutKeyboard(input) {
  if (!matchMedia("(pointer: coarse)").matches) input.focus({ preventScroll: true });
}

function showTrouble(message) {
  Object.assign(byId("trouble"), { textContent: message, hidden: !message });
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

// Loading the page afresh leaves no answer or typed figure in it.
byId("sign-out").addEventListener("click", () => {
  api.dropToken();
  history.replaceState(null, "", location.pathname);
  location.reload();
});

field.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  field.form.requestSubmit();
});

document.addEventListener("keydown", (event) => event.key === "Escape" && closeFacts());
addEventListener("hashchange", showConversation);
addEventListener(api.LOCKED, () => setLocked(true));

start();
