// The dialog in which an item is flagged. Its form lies outside the answer's, so it never touches the draft.
import { gettext, nameOf } from "../language.js";
import { fillIn } from "./dialogs.js";

const byId = (id) => document.getElementById(id);
const fillFlag = (values) => fillIn(byId("flag-form"), values);

/** Without `wanted`, a flag that was begun earlier keeps its kind. Only the diff screen has kinds to choose from. */
function open(wanted) {
  const { kind } = byId("flag-form").elements;
  if (kind) kind.value = wanted ?? (kind.value || "note");
  if (wanted) byId("flag-form").querySelector("[name=kind]:checked").focus();
  byId("sent-flags").dispatchEvent(new Event("opened"));
}

function showBoxes({ elements }) {
  if (!elements.boxes) return;
  const pictures = JSON.parse(elements.boxes.value || "[]").map(({ kind, label, pdf, page, box }) => {
    const src = `${elements.paper.selectedOptions[0].dataset.picture}?pdf=${pdf}&page=${page}&box=${box}&size=small`;
    return Object.assign(new Image(), { src, alt: gettext("%(name)s, page %(page)s", { name: nameOf({ kind, label }), page }) });
  });
  byId("flag-boxes").firstChild.replaceChildren(...pictures);
  byId("flag-boxes").hidden = pictures.length === 0;
}

/** Open the dialog on a missing gene, with the `paper`, and the `quote` or `boxes`, that were chosen in the reader. */
export function proposeGene(values) {
  const isSamePaper = byId("flag-paper").value === values.paper;
  // Each dialog gives the focus back to what opened it, so the last one closes first. Else the next key would be lost.
  for (const dialog of [...document.querySelectorAll("dialog[open]")].reverse()) dialog.close();
  document.querySelector("[data-flag-kind=missing_gene]").click();
  fillFlag(isSamePaper ? values : { quote: "", boxes: "", ...values });
  byId(byId("flag-role").value ? "flag-content" : "flag-role").focus();
}

function change({ changeFlag, ...values }) {
  const form = byId("flag-form");
  form.reset();
  fillFlag({ ...values, replaces: changeFlag });
  [...form.querySelectorAll("input:not([type]), textarea")].find((field) => field.offsetParent).focus();
}

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-open=flag]");
  if (opener) open(opener.dataset.flagKind);
  if (target.matches("[data-change-flag]")) change(target.dataset);
  if (target.matches("#flag-boxes button")) fillFlag({ boxes: "" });
});

document.addEventListener("input", ({ target }) => target.id === "flag-form" && showBoxes(target));
// A box lies on one paper's PDF.
document.addEventListener("change", ({ target }) => target.id === "flag-paper" && fillFlag({ boxes: "" }));
document.addEventListener("reset", ({ target }) => target.id === "flag-form" && fillFlag({ boxes: "" }));

// Choosing one of the project's papers fills in its year.
document.addEventListener("input", ({ target }) => {
  const chosen = target.id === "flag-parent" && [...target.list.options].filter(({ value }) => value === target.value);
  if (chosen.length === 1) byId("flag-year").value = chosen[0].dataset.year;
});

// The link "Change" on other pages ends in the flag's id.
addEventListener("load", () => {
  const [, id] = location.hash.match(/^#flag-(\d+)$/) ?? [];
  if (!id || !byId("flag")) return;
  history.replaceState(null, "", location.pathname);
  const fill = () => document.querySelector(`[data-change-flag="${id}"]`)?.click();
  byId("sent-flags").addEventListener("htmx:afterSettle", fill, { once: true });
  document.querySelector("[data-open=flag]").click();
});
