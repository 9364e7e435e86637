// Back and Forward bring back what was entered in a form. Firefox does not do that for a page that may not be stored.
import { csrfToken } from "./csrf.js";
import { chosenIn, findControls, isTick } from "./form-controls.js";

const TYPING_PAUSE = 300;
// The labelling screens keep drafts of their own.
const FIELDS = "form[method=post] :is(select, textarea, input)[name]:not([type=password], [type=file], [autocomplete=off], #editor *)";
const findFields = () => [...findControls()].filter(([, control]) => control.matches(FIELDS));
// It changes with each sign-in, so the next person at this browser gets nothing back.
const signIn = () => csrfToken().slice(0, 8);

const valueOf = (field) => (isTick(field) ? field.checked : field.options ? chosenIn(field) : field.value);

function defaultOf(field) {
  if (field.options) return [...field.options].filter((option) => option.defaultSelected).map((option) => option.value).join();
  return isTick(field) ? field.defaultChecked : field.defaultValue;
}

function setValue(field, value) {
  if (field.options) for (const option of field.options) option.selected = value.includes(option.value);
  else field[isTick(field) ? "checked" : "value"] = value;
}

let timer = 0;

function keep() {
  clearTimeout(timer);
  const fields = findFields().map(([key, field]) => [key, { value: valueOf(field), initial: defaultOf(field) }]);
  history.replaceState({ ...history.state, entered: { by: signIn(), fields: Object.fromEntries(fields) } }, "");
}

function bringBack({ by, fields }) {
  if (by !== signIn()) return;
  for (const [key, field] of findFields()) {
    // A field that has been saved with another value since shows that value.
    if (fields[key]?.initial === defaultOf(field)) setValue(field, fields[key].value);
  }
}

document.addEventListener("input", ({ target }) => {
  if (!target.matches(FIELDS)) return;
  clearTimeout(timer);
  timer = setTimeout(keep, TYPING_PAUSE);
});
document.addEventListener("change", ({ target }) => target.closest("form[method=post]:not(#editor *)") && keep());

const [load] = performance.getEntriesByType("navigation");
if (load?.type === "back_forward" && history.state?.entered) bringBack(history.state.entered);
