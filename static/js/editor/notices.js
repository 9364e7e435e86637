// What the screen says about saving, and about an answer's faults.
import { gettext } from "../language.js";
import { moveTo } from "./cursor.js";

const byId = (id) => document.getElementById(id);

export function showState(state, text) {
  byId("save-state").dataset.state = state;
  byId("save-state").textContent = text;
  if (["saved", "unsubmitted"].includes(state)) byId("not-saved").hidden = true;
}

/** Why a request failed. Status 0 is no reply at all. */
export function causeOf(status) {
  if (status === 0) return gettext("The server cannot be reached.");
  if (status === 401) return gettext("You are signed out.");
  if (status === 403 || status === 404) return gettext("The server turned it down. You may have been signed out or removed.");
  if (status >= 500) return gettext("The server met an error.");
  return gettext("Something other than this site answered, perhaps a sign-in page.");
}

export function showFailure(cause, status) {
  showState("failed", gettext("not saved"));
  const banner = byId("not-saved");
  banner.querySelector("span").textContent = gettext("Not saved. %(cause)s What you entered is still here.", { cause });
  banner.querySelector("a").hidden = status === 0 || status === 409 || status >= 500;
  banner.hidden = false;
}

export function showObstacle(text) {
  byId("obstacle").hidden = !text;
  byId("obstacle").querySelector("span").textContent = text ?? "";
}

export function showList(list, messages) {
  list.replaceChildren(...messages.map((text) => Object.assign(document.createElement("li"), { textContent: text })));
}

/** `problems` holds messages by the path of their row. */
export function showProblems(form, problems) {
  showList(form.querySelector(".problems"), Object.values(problems).flat());
  const rows = [...form.querySelectorAll("[data-row]")];
  for (const row of rows) row.classList.toggle("faulty", row.dataset.row in problems);
  const first = rows.find((row) => row.dataset.row in problems);
  if (first) moveTo(first);
}

document.addEventListener("input", (event) => {
  const form = event.target.closest("form");
  event.target.closest("[data-row]")?.classList.remove("faulty");
  form?.querySelector(".problems")?.replaceChildren();
});
