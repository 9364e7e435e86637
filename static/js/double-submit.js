// A second press of a button would post a comment twice, or start a second run. So the button ignores presses for a moment, and
// then asks, until a field is changed or loading is stopped. It cannot simply wait, because Firefox does not report Stop.
import { gettext } from "./language.js";

const PAUSE_MS = 3000;
const pressed = new Set();

function release() {
  for (const button of pressed) button.removeAttribute("aria-disabled");
  pressed.clear();
}

addEventListener("submit", ({ target, defaultPrevented, submitter }) => {
  // A download changes nothing, and the page is not told when it has come.
  if (defaultPrevented || !target.matches("[method=post]") || !submitter || submitter.matches("[data-download]")) return;
  pressed.add(submitter);
  // A disabled button's value would not be sent.
  submitter.setAttribute("aria-disabled", "true");
  setTimeout(() => submitter.removeAttribute("aria-disabled"), PAUSE_MS);
  window.navigation?.addEventListener("navigate", ({ signal }) => signal.addEventListener("abort", release), { once: true });
});

document.addEventListener("click", (event) => {
  const button = event.target.closest?.("button");
  if (!pressed.has(button)) return;
  if (button.ariaDisabled || !confirm(gettext("This was sent already, and may have been saved. Send it again?"))) event.preventDefault();
});

for (const type of ["input", "change"]) document.addEventListener(type, release);
addEventListener("pageshow", ({ persisted }) => persisted && release());
