// Small behaviours that pages ask for with data attributes.
import { gettext } from "./language.js";
import { csrfToken } from "./csrf.js";
import "./double-submit.js";
import "./form-drafts.js";
import "./form-swaps.js";
import "./pictures.js";

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

on("submit", "[data-confirm]", (form, event) => {
  if (!confirm(form.dataset.confirm)) event.preventDefault();
});

on("change", "[data-show-on-change]", (form) => form.classList.add("changed"));
on("click", "[data-back]", () => history.back());
on("click", "[data-open]", (button) => {
  const dialog = document.getElementById(button.dataset.open);
  dialog.showModal();
  dialog.querySelector("textarea:not([hidden])")?.focus();
});
on("click", "[data-close]", (button) => button.closest("dialog").close());

on("click", "[data-tick]", (button) => {
  for (const box of button.closest("fieldset").querySelectorAll("input")) box.checked = button.dataset.tick === "all";
  button.dispatchEvent(new Event("change", { bubbles: true }));
});

on("htmx:afterRequest", "[data-if-failed]", (part, { detail }) => {
  if (!detail.successful) part.textContent = part.dataset.ifFailed;
});

on("click", "[data-one-of]", (chosen) => {
  for (const other of document.querySelectorAll(`[data-one-of="${chosen.dataset.oneOf}"]`)) {
    other.removeAttribute("aria-current");
  }
  chosen.setAttribute("aria-current", "true");
});

on("click", "[data-copy]", async (button) => {
  const input = button.parentElement.querySelector("input");
  input.select();
  try {
    await navigator.clipboard.writeText(input.value);
    button.textContent = gettext("Copied");
  } catch {
    button.textContent = gettext("Press Ctrl+C");
  }
});

on("change", "[data-max-bytes]", (input) => {
  const limit = Number(input.dataset.maxBytes);
  const large = [...input.files].find((file) => file.size > limit);
  input.setCustomValidity(large ? gettext("%(name)s is over the limit of %(limit)s MB a file.", { name: large.name, limit: limit / 1e6 }) : "");
  input.reportValidity();
});

document.addEventListener("htmx:configRequest", (event) => {
  event.detail.headers["X-CSRFToken"] = csrfToken();
  // The form's own token is void once the person has signed in again elsewhere. The cookie's never is.
  event.detail.formData.delete("csrfmiddlewaretoken");
});

// A page that only reads can simply load again, which leads through signing in and back.
document.addEventListener("htmx:responseError", (event) => {
  if (event.detail.xhr.status === 401 && !document.getElementById("editor")) location.reload();
});

// The server shows times in this zone to someone who has chosen none.
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
document.cookie = `ideagene_zone=${timeZone}; path=/; max-age=31536000; samesite=lax`;
