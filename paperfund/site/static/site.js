// Everything here is an extra: each page reads, and each figure links to its fact, without it.
"use strict";

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text ?? "" });
}

// The nearest place to the one wanted at which something of this size stays on the screen.
const EDGE = 8;
function within(wanted, size, screen) {
  return Math.max(EDGE, Math.min(wanted, screen - size - EDGE));
}

// A figure whose facts are on this page shows them in place.
let card;
document.addEventListener("click", (event) => {
  if (card?.contains(event.target)) return;
  card?.remove();
  const link = event.target.closest("a.figure[href^='#']");
  if (!link) return;
  event.preventDefault();
  card = element("span", "card");
  card.setAttribute("role", "status");
  for (const anchor of link.dataset.facts.split(" ")) {
    const cells = document.getElementById(`fact-${anchor}`).cells;
    const [name, value, day, source, meaning] = [...cells].map((cell) => cell.textContent);
    const details = element("p", "", `As of ${day} · Source: ${source}\n${meaning}`);
    details.prepend(element("b", "", `${name}, ${value}`));
    card.append(details);
  }
  document.body.append(card);
  const box = link.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const fitsBelow = box.bottom + 6 + card.offsetHeight + EDGE <= clientHeight;
  const top = fitsBelow ? box.bottom + 6 : box.top - 6 - card.offsetHeight;
  card.style.top = `${scrollY + within(top, card.offsetHeight, clientHeight)}px`;
  card.style.left = `${scrollX + within(box.left, card.offsetWidth, clientWidth)}px`;
});
document.addEventListener("keydown", (event) => event.key === "Escape" && card?.remove());

// A chart shows the values under the pointer, or at a place chosen with the arrow keys.
for (const plot of document.querySelectorAll("[data-readings]")) {
  const { names, rows } = JSON.parse(plot.dataset.readings);
  const cursor = element("div", "cursor");
  const label = cursor.appendChild(element("div", ""));
  let current = rows.length - 1;
  const show = (position) => {
    current = Math.max(0, Math.min(rows.length - 1, position));
    const [x, day, ...values] = rows[current];
    label.textContent = [day, ...values.map((value, n) => `${names[n]}  ${value}`)].join("\n");
    cursor.style.left = `${x}%`;
    plot.append(cursor);
    const at = cursor.getBoundingClientRect().left;
    const wanted = x > 50 ? at - label.offsetWidth - EDGE : at + EDGE;
    label.style.left = `${within(wanted, label.offsetWidth, document.documentElement.clientWidth) - at}px`;
  };
  plot.addEventListener("pointermove", (event) => {
    const box = plot.getBoundingClientRect();
    const x = (100 * (event.clientX - box.left)) / box.width;
    show(rows.reduce((best, row, n) => (Math.abs(row[0] - x) < Math.abs(rows[best][0] - x) ? n : best), 0));
  });
  plot.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) show(current + step);
  });
  plot.addEventListener("focus", () => show(current));
  for (const name of ["pointerleave", "blur"]) plot.addEventListener(name, () => cursor.remove());
}

// A site that was not told its address finds it out.
const here = document.getElementById("here");
if (here) here.textContent = `paperfund verify "${new URL(".", location).href.replace(/[$`!\\]/g, (c) => `%${c.charCodeAt(0).toString(16)}`)}"`;
