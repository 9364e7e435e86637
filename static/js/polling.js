// A part of a page that replaces itself, as when a slow report arrives, keeps what the person has typed, chosen or unfolded,
// and the reasons why a form was refused.
import { chosenIn, findControls, isTick } from "./form-controls.js";

const valueOf = (field) => JSON.stringify([field.checked, field.options ? chosenIn(field) : field.value]);

function copyValue(old, next) {
  if (valueOf(old) === valueOf(next)) return;
  if (isTick(next)) next.checked = old.checked;
  else if (next.type === "file") next.files = old.files;
  else if (next.options) for (const option of next.options) option.selected = chosenIn(old).includes(option.value);
  else next.value = old.value;
  // What follows the field, such as an estimate or the results of a search, was replaced too.
  for (const type of ["input", "change"]) next.dispatchEvent(new Event(type, { bubbles: true }));
}

function moveErrors(old, next) {
  const errorsIn = (part) => part?.querySelectorAll(":scope > [role=alert]") ?? [];
  for (const [selector, add] of [["form", "prepend"], [".field", "append"]]) {
    const part = next.closest(selector);
    if (!errorsIn(part).length) part?.[add](...errorsIn(old.closest(selector)));
  }
  if (!old.ariaInvalid) return;
  for (const name of ["aria-invalid", "aria-describedby"]) next.setAttribute(name, old.getAttribute(name) ?? "");
}

// By request, since a page can wait for two reports at once.
const before = new WeakMap();

document.addEventListener("htmx:beforeSwap", ({ detail: { xhr, requestConfig } }) => {
  // The reply to a click or a submit may well be meant to clear a form.
  if (!requestConfig.triggeringEvent) before.set(xhr, { controls: findControls(), focused: document.activeElement });
});

document.addEventListener("htmx:afterSettle", ({ detail: { xhr } }) => {
  if (!before.has(xhr)) return;
  const [{ controls, focused }, successors] = [before.get(xhr), findControls()];
  before.delete(xhr);
  for (const [key, old] of controls) {
    const next = successors.get(key);
    if (old.isConnected || !next) continue;
    if (old.matches("details")) next.open ||= old.open;
    else {
      copyValue(old, next);
      moveErrors(old, next);
    }
    if (old !== focused) continue;
    next.focus({ preventScroll: true });
    if (typeof old.selectionStart === "number") next.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
});
