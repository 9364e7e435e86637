// A part of a page that replaces itself, as when a slow report arrives, keeps what the person has typed, chosen or unfolded.
const CONTROLS = "details, select, textarea, input:not([type=hidden])";
const isTick = ({ type }) => type === "radio" || type === "checkbox";

function nameOf(control) {
  if (control.matches("details")) return control.id || control.querySelector("summary")?.textContent;
  return JSON.stringify([control.form?.getAttribute("action"), control.type, control.name, isTick(control) && control.value]);
}

/** The page's controls, by keys that their successors will have too. */
function findControls() {
  const [controls, counts] = [new Map(), new Map()];
  for (const control of document.querySelectorAll(CONTROLS)) {
    const name = nameOf(control);
    counts.set(name, (counts.get(name) ?? 0) + 1);
    controls.set(`${name} ${counts.get(name)}`, control);
  }
  return controls;
}

const chosenIn = (select) => [...select.selectedOptions].map((option) => option.value);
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

let before = null;

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  // The reply to a click or a submit may well be meant to clear a form.
  before = detail.requestConfig.triggeringEvent ? null : { controls: findControls(), focused: document.activeElement };
});

document.addEventListener("htmx:afterSettle", () => {
  if (!before) return;
  const [{ controls, focused }, successors] = [before, findControls()];
  before = null;
  for (const [key, old] of controls) {
    const next = successors.get(key);
    if (old.isConnected || !next) continue;
    if (old.matches("details")) next.open ||= old.open;
    else copyValue(old, next);
    if (old !== focused) continue;
    next.focus({ preventScroll: true });
    if (typeof old.selectionStart === "number") next.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
});
