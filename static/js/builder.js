// The lineage editor: keys, a place that survives each redraw, and refusals shown where the person is looking.
import { keyOf } from "./keyboard.js";
import "./problems.js";
import { usesSingleKeys } from "./single-keys.js";

const candidates = () => [...document.querySelectorAll("[data-candidate]")];
const placeOf = (element) => candidates().indexOf(element?.closest("[data-candidate]"));

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input:not([type=checkbox]), textarea, select, dialog");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !usesSingleKeys()) return;
  const key = keyOf(event);
  const place = placeOf(document.activeElement);
  if (key === "/") document.getElementById("q").focus();
  else if (key === "j") candidates()[place + 1]?.focus();
  else if (key === "k") candidates()[Math.max(0, place - 1)]?.focus();
  // A held key must not decide on papers that nobody has read.
  else if (["a", "r"].includes(key) && !event.repeat) candidates()[place]?.querySelector(`[data-key="${key}"]`)?.click();
  else return;
  event.preventDefault();
});

let before = null;

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!["main", "candidates"].includes(detail.target.id) || detail.isError) return;
  const source = detail.requestConfig.elt;
  before = {
    place: placeOf(detail.target.id === "main" ? source : document.activeElement),
    hasAdded: Boolean(source.closest("#found")),
    isNewList: detail.target.id === "main" && detail.requestConfig.verb === "get",
    scroll: document.querySelector(".outline").scrollTop,
    service: document.querySelector("[name=service]")?.value,
  };
});

document.addEventListener("htmx:afterSettle", () => {
  if (!before) return;
  document.querySelector(".outline").scrollTop = before.scroll;
  const service = document.querySelector("[name=service]");
  if (service && before.service) service.value = before.service;
  if (before.place >= 0) (candidates()[before.place] ?? candidates().at(-1))?.focus();
  else if (before.hasAdded) document.getElementById("q").focus();
  else if (before.isNewList) document.getElementById("chosen")?.scrollIntoView({ block: "nearest" });
  before = null;
});
