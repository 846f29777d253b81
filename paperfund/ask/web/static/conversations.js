// The list of conversations, in which one is opened or deleted.
import * as api from "./api.js";
import { element } from "./dom.js";
import { action, closePanel, loadPanel } from "./panel.js";
import { addressOf, forget } from "./thread.js";

const when = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" }).format;

export function showConversations(isShared) {
  return loadPanel("Conversations", async () => {
    const rows = (await api.conversations()).map((heading) => entry(heading, isShared));
    const whose = isShared ? "Those held in this browser. Other visitors cannot see them, but the server's owner can." : "";
    const note = rows.length ? whose : "There are none yet.";
    return [element("p", "aside", note), ...(rows.length ? [element("ul", "rows", ...rows)] : [])];
  });
}

function entry({ id, title, questions, last_asked_at }, isShared) {
  const link = Object.assign(element("a", "title", title), { href: addressOf(id) });
  link.addEventListener("click", closePanel);
  const note = element("p", "aside", `${when(new Date(last_asked_at))} · ${questions} ${questions === 1 ? "question" : "questions"}`);
  const choices = element("div", "choices");
  const remove = async () => {
    try {
      await api.deleteConversation(id);
      forget(id);
      await showConversations(isShared);
    } catch (error) {
      note.textContent = error.message;
    }
  };
  const offer = () => choices.replaceChildren(Object.assign(action("Delete", askFirst, "quiet"), { ariaLabel: `Delete: ${title}` }));
  const askFirst = () => {
    choices.replaceChildren(action("Delete for good", remove, "danger"), action("Keep", offer));
    choices.lastChild.focus();
  };
  offer();
  return element("li", "", element("div", "", link, note), choices);
}
