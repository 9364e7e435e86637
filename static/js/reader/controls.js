// The reader's keys, its buttons and its outline. Its keys are read ahead of those of the screen that it stands in.
import { gettext } from "../language.js";
import { keyOf } from "../keyboard.js";
import { showSwitches, usesSingleKeys } from "../single-keys.js";

const KEYS = { p: "toggle", "/": "search", q: "outline", "]": "nextMark", "[": "previousMark", "=": "larger", "+": "larger", "-": "smaller", 0: "fit", backspace: "back" };
const SCROLLS = { " ": 1, pagedown: 1, pageup: -1 };
const SENTENCES = { ".": [1], ",": [-1], ">": [1, true] };
const OUTLINE_MOVES = { arrowdown: 1, j: 1, arrowup: -1, k: -1 };
const TYPING = "textarea, select, input:not([type=radio], [type=checkbox])";

export class Controls {
  constructor(reader) {
    Object.assign(this, { reader, outline: reader.part("contents") });
    this.actions = {
      toggle: () => reader.toggle(),
      search: () => reader.search.open(),
      nextHit: () => reader.search.step(1),
      previousHit: () => reader.search.step(-1),
      outline: () => this.#showOutline(this.outline.hidden),
      nextMark: () => reader.citations.step(1),
      previousMark: () => reader.citations.step(-1),
      nextPiece: () => reader.showNextPiece(),
      back: () => reader.goBack(),
      larger: () => reader.zoom(1),
      smaller: () => reader.zoom(-1),
      fit: () => reader.zoom(0),
      keys: () => this.#showKeys(),
      box: () => this.arm(reader.part("box").ariaPressed !== "true"),
    };
    reader.on(window, "keydown", (event) => this.#keydown(event), { capture: true });
    reader.on(reader.element, "click", (event) => this.#click(event));
    // Pressing a button would otherwise drop the selection.
    reader.on(reader.element, "mousedown", (event) => event.target.closest(".reader-bar button") && event.preventDefault());
    // The fields stand in the screen's form, and are no part of the answer.
    for (const type of ["input", "change"]) reader.on(reader.element, type, (event) => event.stopPropagation());
  }

  #click(event) {
    const button = event.target.closest("button");
    if (button?.dataset.start) this.#goToEntry(button);
    // Enter on the Box button has no pointer to draw with.
    else if (button?.dataset.reader === "box" && event.detail === 0) this.reader.selection.selectNextBox();
    else this.actions[button?.dataset.reader]?.();
  }

  #keydown(event) {
    const { element } = this.reader;
    const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
    if (dialog && !dialog.contains(element)) return;
    const key = keyOf(event);
    // Many layouts need AltGr or Option for a bracket.
    const isBracket = "[]".includes(key) && (event.altKey || event.getModifierState("AltGraph"));
    // The browser's own search would miss the pages that are not drawn. A second press opens it all the same.
    const isFind = key === "f" && (event.ctrlKey || event.metaKey) && this.reader.isPdf && event.target !== this.reader.part("query");
    if (isFind) this.actions.search();
    else if (!key || ((event.ctrlKey || event.metaKey || event.altKey) && !isBracket)) return;
    else if (!(event.target.matches(TYPING) ? this.#keyInField(key, event) : this.#key(key, event))) return;
    event.preventDefault();
    event.stopPropagation();
  }

  #keyInField(key, { target, shiftKey }) {
    const { reader } = this;
    if (!reader.element.contains(target) || !["enter", "escape"].includes(key)) return false;
    if (key === "enter" && target === reader.part("query")) {
      reader.search.step(shiftKey ? -1 : 1);
      return true;
    }
    if (key === "enter") reader.goToPage(Math.min(reader.text.pages.length, Math.max(1, parseInt(target.value, 10) || 1)));
    reader.sheet.focus({ preventScroll: true });
    getSelection().removeAllRanges();
    this.showPage();
    return true;
  }

  #key(key, { target, shiftKey }) {
    const { reader } = this;
    const { selection, sheet } = reader;
    if (key === "escape") return this.#escape();
    if (this.outline.contains(target) && key in OUTLINE_MOVES) return this.#moveInOutline(target, OUTLINE_MOVES[key]);
    if (selection.nudge(key, shiftKey)) return true;
    if (key in SCROLLS && !(key === " " && target.matches("button, input, summary"))) {
      sheet.scrollTop += (shiftKey ? -1 : SCROLLS[key]) * 0.85 * sheet.clientHeight;
      return true;
    }
    if (!usesSingleKeys()) return false;
    if (key in SENTENCES) selection.selectSentence(...SENTENCES[key]);
    else if (key === "b" && shiftKey && selection.takesEvidence) selection.selectNextBox();
    else if (key === "a" && reader.pieces.length > 0) reader.showNextPiece();
    else if (key === "?" && reader.part("keys")) this.actions.keys();
    else if (key in KEYS) this.actions[KEYS[key]]();
    else return false;
    return true;
  }

  /** Close the topmost thing. Returns whether there was one. */
  #escape() {
    const { reader } = this;
    if (reader.citations.close()) return true;
    if (this.outline.contains(document.activeElement)) this.#showOutline(false);
    else if (reader.part("box")?.ariaPressed === "true") this.arm(false);
    else if (reader.selection.piece || reader.selection.problem) reader.selection.clear();
    else if (reader.part("query").value) reader.search.clear();
    else return false;
    return true;
  }

  arm(isArmed) {
    const { reader } = this;
    if (!reader.part("box") || reader.part("box").ariaPressed === String(isArmed)) return;
    reader.part("box").ariaPressed = isArmed;
    reader.element.dispatchEvent(new Event("reader:armed"));
    if (isArmed || !reader.selection.box) {
      reader.selection.clear();
      reader.highlight("chosen", []);
      reader.say(isArmed ? gettext("Drag round a figure, table or equation, or click two opposite corners.") : "");
    }
  }

  /** Where the screen has no list of keys of its own. */
  #showKeys() {
    showSwitches();
    this.reader.element.querySelector("dialog").showModal();
  }

  #showOutline(isShown) {
    const { reader, outline } = this;
    outline.hidden = !isShown;
    reader.part("outline").ariaExpanded = isShown;
    if (!isShown) return reader.sheet.focus({ preventScroll: true });
    const { offset } = reader.place();
    const entries = [...outline.querySelectorAll("button")];
    const here = entries.findLast((entry) => entry.matches(".section") && entry.dataset.start <= offset) ?? entries[0];
    for (const entry of entries) entry.ariaCurrent = entry === here ? "location" : null;
    (here ?? outline).focus();
  }

  #moveInOutline(target, direction) {
    const entries = [...this.outline.querySelectorAll("button")];
    entries.at((entries.indexOf(target) + direction) % entries.length)?.focus();
    return true;
  }

  #goToEntry(entry) {
    const span = { start: Number(entry.dataset.start), end: Number(entry.dataset.end) };
    this.#showOutline(false);
    this.reader.selection.clear();
    this.reader.highlight("current", [span]);
    // A figure mostly stands above its caption.
    this.reader.reveal(span, entry.matches(".section") || !this.reader.isPdf ? 0.02 : 0.6);
  }

  showPage() {
    const { reader } = this;
    const field = reader.part("page");
    if (!field || field === document.activeElement) return;
    const line = reader.frame.top + reader.frame.height / 3;
    const begun = () => [...reader.textView.root.querySelectorAll("[data-page]")].findLast((piece) => piece.getBoundingClientRect().top <= line);
    field.value = reader.isPdf ? reader.pdfView.pageAt(line).number : (begun()?.dataset.page ?? 1);
  }

  showView() {
    const { reader } = this;
    this.showPage();
    reader.part("nextPiece").hidden = !(reader.pieces?.length > 1);
    if (!reader.pdfView) return;
    reader.part("toggle").firstChild.textContent = reader.isPdf ? gettext("Text") + " " : "PDF ";
    reader.part("fit").textContent = `${Math.round(100 * reader.pdfView.zoom)}%`;
  }
}
