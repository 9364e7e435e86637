// The keys of the screening page. Each works the control that has it as `data-key`.
import { digitOf, keyOf } from "./keyboard.js";
import "./problems.js";
import { usesSingleKeys } from "./single-keys.js";

// With the focus on the paper, the arrow keys scroll its abstract and a screen reader says its title.
const focusPaper = () => document.querySelector(".reading")?.focus({ preventScroll: true });

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("input:not([type=checkbox])")) return keyOf(event) === "escape" && focusPaper();
  if (!usesSingleKeys()) return;
  const key = digitOf(event) || keyOf(event);
  const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.focus();
  // A held key must not decide on papers that nobody has read.
  else if (!event.repeat || ["j", "k"].includes(key)) control.click();
});

// The second half of a double click would decide on the next paper, or undo a second decision.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.preventDefault());

focusPaper();
document.addEventListener("htmx:afterSettle", focusPaper);
