// Finds a page's controls again after the page, or a part of it, was loaded anew.
const CONTROLS = "details, select, textarea, input:not([type=hidden])";
export const isTick = ({ type }) => type === "radio" || type === "checkbox";

function nameOf(control) {
  if (control.matches("details")) return control.id || control.querySelector("summary")?.textContent;
  return JSON.stringify([control.form?.getAttribute("action"), control.type, control.name, isTick(control) && control.value]);
}

/** The page's controls, by keys that their successors will have too. */
export function findControls() {
  const [controls, counts] = [new Map(), new Map()];
  for (const control of document.querySelectorAll(CONTROLS)) {
    const name = nameOf(control);
    counts.set(name, (counts.get(name) ?? 0) + 1);
    controls.set(`${name} ${counts.get(name)}`, control);
  }
  return controls;
}

export const chosenIn = (select) => [...select.selectedOptions].map((option) => option.value);
