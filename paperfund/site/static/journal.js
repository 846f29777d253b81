// The journal's search. It keeps the days that have everything typed, and lives in the address so that Back finds it.
"use strict";

{
  const MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december";
  const DATE = new RegExp(`\\b(?:\\d{1,2} )?(?:${MONTHS})(?: \\d{4})?\\b`, "gi");
  const search = document.getElementById("search");
  const trades = document.getElementById("trades");
  const tickers = new Set(search.dataset.tickers.split(" "));
  const evened = (text) => text.replaceAll("−", "-").replaceAll("’", "'").replace(/\s+/g, " ");

  // Tags become spaces, or the last word of one sentence would run into the first of the next.
  const textOf = (node) => (node.nodeType === Node.TEXT_NODE ? node.data : [...node.childNodes].map(textOf).join(" "));
  const days = [...document.querySelectorAll(".journal > li")].map((item) => ({
    item,
    date: item.querySelector(".date").textContent,
    text: evened(`${item.dataset.day} ${textOf(item)}`),
  }));

  // A word may be the start of a longer one, but a ticker or a number is whole: GE is not in "change" or "get".
  function pattern(word) {
    const escaped = word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/(?<=\p{L})-(?=\p{L})/gu, "[- ]");
    const end = tickers.has(word.toUpperCase()) || /\d$/.test(word) ? "(?![\\p{L}\\d])" : "";
    return new RegExp(`(?<![\\p{L}\\d])${escaped}${end}`, tickers.has(word) ? "u" : "iu");
  }

  function filter() {
    const typed = evened(search.value).replace(/["“”]/g, "");
    // A month is looked for in the date alone, or "May" would find every "may".
    const dates = (typed.match(DATE) ?? []).map((date) => new RegExp(`\\b${date.replace(/^0/, "")}\\b`, "i"));
    const words = typed.replace(DATE, " ").split(/,? |,$/).filter(Boolean).map(pattern);
    for (const { item, date, text } of days) {
      const found = dates.every((each) => each.test(date)) && words.every((each) => each.test(text));
      item.hidden = !found || (trades.checked && !item.classList.contains("traded"));
    }
    for (const month of document.querySelectorAll(".month")) {
      month.hidden = !month.querySelector(".journal > li:not([hidden])");
      document.querySelector(`.months [href="#${month.id}"]`)?.toggleAttribute("hidden", month.hidden);
    }
    const count = days.filter(({ item }) => !item.hidden).length;
    document.querySelector(".filters output").value = typed || trades.checked ? `${count} of ${days.length} days` : "";
  }

  function remember() {
    const address = new URL(location);
    const state = [["q", search.value], ["trades", trades.checked ? "1" : ""]];
    address.search = new URLSearchParams(state.filter(([, value]) => value));
    history.replaceState(null, "", address);
  }

  function restore() {
    const state = new URLSearchParams(location.search);
    search.value = state.get("q") ?? "";
    trades.checked = state.has("trades");
    filter();
  }

  search.parentElement.hidden = false;
  for (const input of [search, trades]) {
    input.addEventListener("input", filter);
    input.addEventListener("input", remember);
  }
  addEventListener("popstate", restore);
  restore();
}
