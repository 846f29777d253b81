// A string only ever becomes a text node here, so no question, headline or answer is read as markup.

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

export function terms(className, pairs) {
  const entries = pairs.map(([term, value]) => element("div", "", element("dt", "", term), element("dd", "", value)));
  return element("dl", className, ...entries);
}

export const spaced = (name) => name.replaceAll("_", " ");
export const author = (model) => (model === "rules" ? "rules, no model" : model);
