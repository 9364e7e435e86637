// Single-key shortcuts. A kind's script sees each one first, as a cancellable "editor:key" event.
import { keyOf } from "../keyboard.js";
import { usesSingleKeys } from "../single-keys.js";
import { advance, cursor, focusAtEnd, moveTo, start, step } from "./cursor.js";
import { form } from "./inputs.js";

const MOVES = { arrowdown: 1, j: 1, arrowup: -1, k: -1 };
const TYPING = "textarea, select, input:not([type=radio], [type=checkbox])";
// The list of keys has a form too, which changes the language.
const formIn = (dialog) => dialog.querySelector("form:not(.language)");
const find = (root, attribute, key) => root?.querySelector(`[${attribute}="${CSS.escape(key)}"]`);

document.addEventListener("keydown", (event) => {
  const key = keyOf(event);
  if (!key || document.getElementById("editor").hasAttribute("aria-busy")) return;
  const dialog = document.querySelector("dialog[open]");
  if (key === "enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    if (!event.repeat) (dialog ? formIn(dialog) : form())?.requestSubmit();
  } else if (event.target.matches(TYPING)) {
    const isDone = key === "escape" || (key === "enter" && event.target.matches("input"));
    if (isDone && !dialog) leaveField(event);
  } else if (key === "enter" && event.target.matches("#answer input")) {
    // Enter on a choice would submit the form.
    leaveField(event);
  } else if (!event.ctrlKey && !event.metaKey && !event.altKey && usesSingleKeys()) {
    if (dialog ? closeByOwnKey(dialog, key) : act(key, event)) event.preventDefault();
  }
});

function leaveField(event) {
  event.preventDefault();
  moveTo(cursor());
}

function closeByOwnKey(dialog, key) {
  const isOwn = find(document, "data-hotkey", key)?.dataset.open === dialog.id && !formIn(dialog);
  if (isOwn) dialog.close();
  return isOwn;
}

function act(key, event) {
  // Arrow keys inside a group of radio buttons, or in a region that scrolls, keep their usual meaning.
  if (key.startsWith("arrow") && event.target.matches("input:focus-visible, [tabindex='0']")) return false;
  // French and Czech layouts need Shift for a digit.
  const shift = event.shiftKey && !/^\d$/.test(key);
  const detail = { key, shift, repeat: event.repeat, target: event.target, row: cursor() };
  if (!document.dispatchEvent(new CustomEvent("editor:key", { detail, cancelable: true }))) return true;
  if (key in MOVES) {
    step(MOVES[key]);
    return true;
  }
  if (event.repeat || (shift && /^[a-z]$/.test(key))) return false;
  const option = find(cursor(), "data-key", key);
  const row = find(form(), "data-jump", key);
  const control = find(document, "data-hotkey", key);
  if (option?.offsetParent) choose(option);
  else if (row) moveTo(row);
  else if (control?.matches("button")) control.click();
  else if (control) focusAtEnd(control);
  else return false;
  return true;
}

/** A kind's script keeps the cursor on a row that needs more, by giving it `data-unfinished`. */
function choose(option) {
  option.click();
  if (!cursor().hasAttribute("data-unfinished")) advance();
}

// This runs after the other listeners, which restore a draft and hide the choices that do not apply.
document.addEventListener("editor:ready", () => queueMicrotask(start));

document.addEventListener("change", ({ target }) => target.matches("#answer select") && moveTo(cursor()));
