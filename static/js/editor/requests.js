// Submitting, skipping and moving between items, through htmx.
import { gettext } from "../language.js";
import { dropDialogCopies } from "./dialogs.js";
import { draft, MARK } from "./drafts.js";
import { form } from "./inputs.js";
import { causeOf, showFailure, showProblems, showState } from "./notices.js";
import { swap } from "./swap.js";

const editor = () => document.getElementById("editor");
const leavesItem = ({ target }) => target === editor();

export const announce = () => document.dispatchEvent(new CustomEvent("editor:ready"));

/** htmx's own swap sends events for each element that it removes, copies the page and lays it out twice. */
function show(xhr) {
  swap(editor(), xhr.responseText);
  history.replaceState(null, "", xhr.getResponseHeader("HX-Replace-Url") ?? xhr.responseURL);
  htmx.process(editor());
  announce();
}

// The next item can arrive between the two halves of a double click, which must not skip it or rule on it unseen.
// Each item has a draft of its own.
let clickedIn;
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2) clickedIn = draft;
    if (clickedIn === draft) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

// Leaving an item unsubmitted saves its draft first.
document.addEventListener("htmx:confirm", async (event) => {
  if (leavesItem(event.detail) && event.detail.elt !== form() && draft.isUnsaved) {
    event.preventDefault();
    await draft.save();
    event.detail.issueRequest(true);
  }
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.elt !== form()) return;
  for (const [name, value] of Object.entries(draft.stamp)) detail.formData.set(name, value);
  clearTimeout(draft.timer);
});

// Nothing can be entered into an item that is about to be replaced.
document.addEventListener("htmx:beforeRequest", ({ detail }) => {
  if (leavesItem(detail)) editor().setAttribute("aria-busy", "true");
});

function holdWhileBusy(event) {
  if (!event.target.closest("[aria-busy] #answer")) return;
  event.preventDefault();
  event.stopPropagation();
}
for (const type of ["beforeinput", "click"]) addEventListener(type, holdWhileBusy, true);

document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { xhr, requestConfig } = event.detail;
  const mark = xhr.getResponseHeader(MARK);
  if (mark === "screen") {
    if (requestConfig.elt === form() || requestConfig.elt.matches("[data-submits]")) {
      draft.saved = draft.changes;
      draft.dropCopy();
    }
    if (requestConfig.elt.matches("form")) dropDialogCopies();
    if (!leavesItem(event.detail) || xhr.getResponseHeader("HX-Redirect")) return;
    event.preventDefault();
    return show(xhr);
  }
  if (mark === "preview") return release();
  event.preventDefault();
  if (mark === "noted") noted(requestConfig.elt);
  else failed(event.detail, xhr.status, mark === "refused" && JSON.parse(xhr.responseText).problems);
});

document.addEventListener("htmx:afterSwap", ({ target }) => target.matches("#confirm:not([open])") && target.showModal());

for (const type of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(type, ({ detail }) => failed(detail, 0));
}

// The browser's Stop button ends a request, and Back can bring a page that was left while it waited.
document.addEventListener("htmx:sendAbort", ({ detail }) => leavesItem(detail) && failed(detail, 0));
addEventListener("pageshow", ({ persisted }) => persisted && release());

function release() {
  editor().removeAttribute("aria-busy");
}

function noted(sender) {
  release();
  sender.reset();
  sender.closest("dialog").close();
  if (!draft.isUnsaved) showState("saved", sender.dataset.noted);
}

function failed({ target, requestConfig }, status, problems) {
  const sender = requestConfig.elt;
  // A part that fails to load, such as the guidelines, says so in its own place. The draft is as safe as it was.
  if (!problems && target.id !== "editor" && !sender.matches("form[hx-post]")) return target.replaceChildren(causeOf(status));
  release();
  const owner = sender.closest("form") ?? form();
  // This outlasts the banner, which goes as soon as the draft is saved.
  showProblems(owner, problems || { "": [gettext("Not sent. %(cause)s", { cause: causeOf(status) })] });
  if (!problems) showFailure(causeOf(status), status);
  draft.save();
}
