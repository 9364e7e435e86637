// The chooser of papers, or of a campaign's groups. The ticks live in one hidden field, so they outlast searches and pages.
import { csrfToken } from "./csrf.js";
import { keyOf } from "./keyboard.js";

const TYPING_PAUSE = 200;

function setUp(chooser) {
  const part = (selector) => chooser.querySelector(selector);
  const [field, words, among, found] = ["[data-ticked]", "[data-words]", "[data-among]", "[data-found]"].map(part);
  const idsInField = () => new Set(field.value.split(" ").filter(Boolean));
  const replaced = chooser.dataset.insteadOf.split(" ").filter(Boolean);
  let [ticked, matches, request, timer] = [idsInField(), [], null, 0];

  function show() {
    const before = field.value;
    field.value = [...ticked].join(" ");
    // A hidden field tells nobody of a change, and a run's estimate follows it.
    if (field.value !== before) field.dispatchEvent(new Event("change", { bubbles: true }));
    for (const box of found.querySelectorAll("input")) box.checked = ticked.has(box.value);
    const count = `${ticked.size.toLocaleString("en")} ticked${replaced.length ? ". Only these are taken" : ""}`;
    part("[data-count]").textContent = ticked.size ? count : "Search and tick";
    // The other fields keep their room, so that the list does not move under the pointer.
    for (const name of replaced) {
      const other = field.form.querySelector(`[name="${name}"]`)?.closest(".field");
      other?.toggleAttribute("inert", ticked.size > 0);
    }
  }

  function say(trouble) {
    Object.assign(part("[data-trouble]"), { textContent: trouble, hidden: !trouble });
  }

  async function load(page = 1) {
    clearTimeout(timer);
    request?.abort();
    const { signal } = (request = new AbortController());
    found.setAttribute("aria-busy", "true");
    const body = new URLSearchParams({ q: words.value, among: among.value, page, ticked: field.value });
    const headers = { "X-CSRFToken": csrfToken(), "HX-Request": "true" };
    try {
      const response = await fetch(chooser.dataset.chooser, { method: "POST", body, headers, signal });
      if (!response.ok) return say(`${await response.text()} Your ticks are kept.`);
      const { html, ids, gone } = await response.json();
      const turn = found.contains(document.activeElement) && document.activeElement.dataset.turn;
      [found.innerHTML, matches] = [html, ids.map(String)];
      found.removeAttribute("aria-busy");
      if (turn) (part(`[data-turn="${turn}"]:enabled`) ?? part("[data-turn]:enabled"))?.focus();
      for (const id of gone) ticked.delete(String(id));
      say(gone.length ? `Unticked, because they have been archived, merged or deleted: ${gone.length}.` : "");
      show();
    } catch {
      if (!signal.aborted) say("The server cannot be reached. Your ticks are kept.");
    }
  }

  words.addEventListener("input", () => {
    clearTimeout(timer);
    request?.abort();
    found.setAttribute("aria-busy", "true");
    timer = setTimeout(load, TYPING_PAUSE);
  });
  among.addEventListener("change", () => load());
  chooser.addEventListener("toggle", () => chooser.open && !request && load());
  chooser.addEventListener("keydown", (event) => {
    // Enter would send the whole form, and so start a run or open a campaign.
    if (keyOf(event) === "enter" && event.target.matches("input, select")) event.preventDefault();
  });
  found.addEventListener("change", ({ target }) => {
    ticked[target.checked ? "add" : "delete"](target.value);
    show();
  });
  found.addEventListener("click", ({ target: { dataset } }) => {
    if (dataset.page) load(dataset.page);
    // While a search is under way, the matches are still those of the last one.
    if (!dataset.matches || found.hasAttribute("aria-busy")) return;
    for (const id of matches) ticked[dataset.matches === "tick" ? "add" : "delete"](id);
    show();
  });

  function readField() {
    ticked = idsInField();
    show();
    chooser.open ||= ticked.size > 0;
    if (chooser.open) load();
  }

  // The field is set from outside when a draft of its form comes back.
  field.addEventListener("input", readField);
  readField();
}

// A form that waited for a report arrives after the page.
function setUpAll() {
  for (const chooser of document.querySelectorAll("[data-chooser]:not([data-ready])")) {
    chooser.dataset.ready = "";
    setUp(chooser);
  }
}

setUpAll();
document.addEventListener("htmx:load", setUpAll);
