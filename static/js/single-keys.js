// The switch that turns off shortcuts of a single key, which speech input can set off. It holds for every page.
import { recall, remember } from "./storage.js";

const SWITCH = "[data-single-keys]";

export const usesSingleKeys = () => !recall("keys-off");

export function showSwitches() {
  for (const box of document.querySelectorAll(SWITCH)) box.checked = usesSingleKeys();
}

document.addEventListener("change", ({ target }) => target.matches(SWITCH) && remember("keys-off", target.checked ? null : true));
for (const type of ["editor:ready", "htmx:afterSettle"]) document.addEventListener(type, showSwitches);
for (const type of ["pageshow", "storage"]) addEventListener(type, showSwitches);
