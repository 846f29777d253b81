// The one dialog, in which lists and forms open over the conversation.
import { element } from "./dom.js";

const dialog = document.getElementById("panel");

export function showPanel(title, ...content) {
  const heading = Object.assign(element("h2", "", title), { id: "panel-title", tabIndex: -1 });
  const close = action("Close", closePanel, "quiet");
  dialog.replaceChildren(element("div", "panel-head", heading, close), element("div", "panel-body", ...content));
  if (!dialog.open) dialog.showModal();
  heading.focus();
  dialog.scrollTop = 0;
}

// `load` gives the content. If it fails, the reason shows in its place.
export async function loadPanel(title, load) {
  try {
    showPanel(title, ...(await load()));
  } catch (error) {
    if (error.code !== "token_needed") showPanel(title, element("p", "notice", error.message));
  }
}

export function closePanel() {
  dialog.close();
  dialog.replaceChildren();
}

export function action(label, onClick, className = "") {
  const button = Object.assign(element("button", className, label), { type: "button" });
  button.addEventListener("click", onClick);
  return button;
}

dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren());
