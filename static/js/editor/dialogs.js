// What is written in a dialog, such as a flag or a reason, is no part of the draft. The browser keeps it until it is sent.
import { draft } from "./drafts.js";
import { recall, remember } from "../storage.js";

const KEPT = "dialog form[data-kept]";
const key = () => `${draft.key}:dialogs`;
const hasText = (form) => [...form.elements].some(({ type, value }) => ["text", "textarea"].includes(type) && value);

/** Set the fields that `values` names. A checkbox is ticked, and takes the value. */
export function fillIn(form, values) {
  for (const [name, value] of Object.entries(values)) {
    const field = form.elements[name];
    if (field) field.value = value;
    if (field?.type === "checkbox") field.checked = true;
  }
  form.dispatchEvent(new Event("input", { bubbles: true }));
}

function keepCopy(form) {
  const [copies, { id }] = [recall(key()) ?? {}, form.closest("dialog")];
  if (hasText(form)) copies[id] = Object.fromEntries(new FormData(form));
  else delete copies[id];
  remember(key(), Object.keys(copies).length ? copies : null);
}

export const dropDialogCopies = () => remember(key(), null);

for (const type of ["input", "reset"]) {
  document.addEventListener(type, ({ target }) => {
    const form = target.closest(KEPT);
    // The event "reset" comes before the fields are emptied.
    if (form) queueMicrotask(() => keepCopy(form));
  });
}

document.addEventListener("editor:ready", () => {
  for (const [id, values] of Object.entries(recall(key()) ?? {})) {
    const form = document.getElementById(id)?.querySelector(KEPT);
    if (form) fillIn(form, values);
  }
});
