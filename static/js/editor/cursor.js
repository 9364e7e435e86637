// The row that keys act on.
const rows = () => [...document.querySelectorAll("#answer [data-row]:not([data-passed], .rationale)")];

export const cursor = () => document.querySelector("#answer .cursor");

// Nothing scrolls while the pointer works in a row, since the next click would land elsewhere. Any key ends that.
let isPointing = false;
addEventListener("pointerdown", ({ target }) => (isPointing = Boolean(target.closest("[data-row]:not(.rationale)"))), true);
for (const type of ["keydown", "editor:ready"]) addEventListener(type, () => (isPointing = false), true);

function isInView(row) {
  const { left, top, width } = row.getBoundingClientRect();
  return row.contains(document.elementFromPoint(left + width / 2, top + 20));
}

export function moveTo(row) {
  (row.hasAttribute("tabindex") ? row : row.querySelector("textarea")).focus({ preventScroll: true });
  mark(row);
  if (!isPointing) row.scrollIntoView({ block: "nearest" });
}

/** A text field that has not had the focus yet would put what is typed before its text. */
export function focusAtEnd(field) {
  field.focus();
  field.setSelectionRange?.(field.value.length, field.value.length);
}

let isHeld = false;

/** Put the focus in a text field and leave the cursor where it is, so that work goes on from there afterwards. */
export function typeInto(field) {
  isHeld = true;
  focusAtEnd(field);
  isHeld = false;
}

export function step(by) {
  const all = rows();
  moveTo(all[(all.indexOf(cursor()) + by + all.length) % all.length]);
}

/** Whether a row has a choice that is still to be made. */
function isOpen(row) {
  const choices = [...row.querySelectorAll("input[type=radio]")].filter((input) => input.offsetParent);
  if (row.hasAttribute("data-undecided")) return true;
  if (row.hasAttribute("data-optional")) return false;
  return choices.length > 0 && !choices.some((input) => input.checked);
}

/** Go on to the next row that needs a choice. If there is none, the cursor stays, so that keys still work. */
export function advance() {
  const all = rows();
  const at = all.indexOf(cursor());
  const next = [...all.slice(at + 1), ...all.slice(0, Math.max(at, 0))].find(isOpen);
  if (next && (!isPointing || isInView(next))) moveTo(next);
}

export function start() {
  moveTo(rows().find((row) => isOpen(row) || row.matches(".disputed")) ?? rows()[0]);
}

function mark(row) {
  if (row.matches("[data-passed], .rationale, .cursor")) return;
  cursor()?.classList.remove("cursor");
  row.classList.add("cursor");
  row.dispatchEvent(new CustomEvent("editor:cursor", { bubbles: true }));
}

document.addEventListener("focusin", ({ target }) => {
  const row = target.closest("#answer [data-row]");
  if (row && !isHeld) mark(row);
});
