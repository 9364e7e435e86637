// A part of a page that replaces itself, as when a slow report arrives, keeps what the person has typed, chosen or unfolded,
// and the reasons why a form was refused.
import { areEqual, isTick, setValue, valueOf } from "./form-controls.js";

/** The page's controls, by keys that their successors will have too. */
function findControls() {
  const nameOf = (control) =>
    control.matches("details")
      ? control.id || control.querySelector("summary")?.textContent
      : JSON.stringify([control.form?.getAttribute("action"), control.type, control.name, isTick(control) && control.value]);
  const byName = Map.groupBy(document.querySelectorAll("details, select, textarea, input:not([type=hidden])"), nameOf);
  return new Map([...byName].flatMap(([name, controls]) => controls.map((control, index) => [`${name} ${index}`, control])));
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

// A poll that asks for a reload is passed over while the person is typing. It will ask again.
document.addEventListener("htmx:beforeOnLoad", (event) => {
  const field = document.activeElement;
  const isTyping = typeof field.selectionStart === "number" && field.value !== field.defaultValue;
  if (isTyping && event.detail.xhr.getResponseHeader("HX-Refresh")) event.preventDefault();
});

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
      if (!areEqual(valueOf(old), valueOf(next))) setValue(next, valueOf(old));
      moveErrors(old, next);
    }
    if (old !== focused) continue;
    next.focus({ preventScroll: true });
    if (typeof old.selectionStart === "number") next.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
});
