// A change that waits for the reader's word, and what became of it.
import * as api from "./api.js";
import { fromTemplate } from "./dom.js";

const ENDINGS = {
  confirmed: ["Confirmed", ""],
  declined: ["Cancelled", "Nothing was changed."],
  withdrawn: ["Withdrawn", "A newer proposal on this record took its place."],
  expired: ["Expired", "It was not confirmed in time. Ask for it again."],
  failed: ["Not completed", ""],
};

export function proposal(answer) {
  if (!answer.proposal) return [];
  const { description, record, status, outcome } = answer.proposal;
  const made = fromTemplate("proposal");
  made.querySelector(".entry").textContent = description;
  Object.assign(made.dataset, { record, status });
  for (const button of made.querySelectorAll("button")) {
    button.addEventListener("click", () => settle(made, answer.proposal, button.value));
  }
  if (status !== "waiting") end(made, status, outcome);
  return made;
}

export function markWithdrawn(record) {
  for (const box of document.querySelectorAll(".proposal[data-status=waiting]")) {
    if (record && box.dataset.record === record) end(box, "withdrawn");
  }
}

async function settle(box, proposed, choice) {
  const [choices, outcome] = box.querySelectorAll(".choices, .outcome");
  choices.hidden = true;
  outcome.textContent = "Sending…";
  outcome.focus();
  try {
    end(box, choice === "confirm" ? "confirmed" : "declined", (await api.settle(proposed, choice)).message);
  } catch (error) {
    if (["bad_input", "failed"].includes(error.code)) return end(box, "failed", error.message);
    // A second try is safe, since the server carries out a proposal at most once.
    outcome.textContent = error.message;
    choices.hidden = false;
  }
}

function end(box, status, outcome) {
  const [kicker, usual] = ENDINGS[status];
  box.dataset.status = status;
  box.querySelector(".kicker").textContent = kicker;
  box.querySelector(".choices").hidden = true;
  box.querySelector(".outcome").textContent = outcome || usual;
}
