// The diff screen: links between genes, their keys, the evidence of the gene in focus, and the citing passages.
import { gettext } from "./language.js";
import { advance, typeInto } from "./editor/cursor.js";
import { MARK } from "./editor/drafts.js";
import { enlarge } from "./pictures.js";
import { read } from "./reader/links.js";

// The genes grow only while they leave this many pixels for the passages.
const PASSAGES_HEIGHT = 130;

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const targetRow = (id) => document.querySelector(`[data-target="${id}"]`);
const fateOf = (row) => row.querySelector(".choices :checked")?.value;
const isKept = (row) => ["inherited", "mutated"].includes(fateOf(row));
const unlistedOf = (row) => row.querySelector(".unlisted input");
const linksOf = (row) => (fateOf(row) === "lost" ? [] : all(".links :checked", row));

/** A gene that is kept links itself when just one target gene has its role. */
function linkByRole(row) {
  const alike = all(`[data-target][data-role="${row.dataset.role}"]`);
  if (fateOf(row) === "lost") {
    for (const link of all(".links :checked", row)) link.checked = false;
  } else if (alike.length === 1 && linksOf(row).length === 0) {
    row.querySelector(`.links [value="${alike[0].dataset.target}"]`).checked = true;
  }
}

function showLinks() {
  const from = new Map();
  for (const row of all("[data-source]")) {
    const links = linksOf(row);
    row.toggleAttribute("data-unfinished", isKept(row) && links.length === 0 && !unlistedOf(row).checked);
    for (const { value } of links) from.set(value, [...(from.get(value) ?? []), row.dataset.jump]);
  }
  for (const row of all("[data-target]")) {
    const sources = from.get(row.dataset.target);
    row.classList.toggle("is-linked", Boolean(sources));
    row.querySelector(".linked").textContent = sources ? gettext("from %(sources)s", { sources: sources.join(", ") }) : "";
    if (sources) row.classList.remove("faulty");
  }
}

function drawWires() {
  const svg = document.querySelector(".wires");
  const { top, width } = svg.getBoundingClientRect();
  const height = (row, offset) => row.getBoundingClientRect().top - top + offset;
  const wire = (row, link, kind, offset) => {
    const path = document.createElementNS(svg.namespaceURI, "path");
    const [start, end] = [height(row, offset), height(targetRow(link.value), offset)];
    path.setAttribute("d", `M0 ${start}C${width / 2} ${start} ${width / 2} ${end} ${width} ${end}`);
    path.setAttribute("class", kind);
    return path;
  };
  svg.replaceChildren(
    ...all("[data-source]").flatMap((row) => [
      ...linksOf(row).map((link) => wire(row, link, fateOf(row) ?? "", 16)),
      ...all(".addressed :checked", row).map((link) => wire(row, link, "addresses", 30)),
    ]),
  );
}

/** A gene is linked, or kept without being listed, or lost. Choosing one of these takes the others back. */
function reconcile(row, changed) {
  const unlisted = unlistedOf(row);
  if (changed.closest(".links") || (changed !== unlisted && fateOf(row) === "lost")) unlisted.checked = false;
  if (unlisted.checked) {
    if (!isKept(row)) row.querySelector(".inherited input").checked = true;
    for (const link of all(".links :checked", row)) link.checked = false;
  } else if (fateOf(row) && changed.closest(".choices, .unlisted")) {
    linkByRole(row);
  }
}

function clear(row) {
  for (const input of all(":is(.decide, .addressed) :checked", row)) input.checked = false;
  row.dispatchEvent(new Event("input", { bubbles: true }));
}

// This listens in the capture phase, so that the links are complete before the draft is read.
document.addEventListener(
  "input",
  ({ target }) => {
    const row = target.closest("[data-source]");
    if (row && target.closest(".decide")) reconcile(row, target);
    if (target.closest(".drives")) {
      for (const other of all(`[name=${target.name}]`)) other.checked &&= other === target;
    }
    showLinks();
    drawWires();
  },
  true,
);

// A choice's key moves the cursor on. Links, a donor or a quote that follow at once still belong to that gene.
let justDecided = null;
// A radio button cannot be unticked, so a second click on an optional gene's choice clears it.
let toClear = null;

document.addEventListener("pointerdown", ({ target }) => {
  justDecided = null;
  toClear = target.matches(".gene[data-optional] .choices :checked") ? target : null;
});

document.addEventListener("click", ({ target }) => {
  if (target === toClear) clear(target.closest(".gene"));
  toClear = null;
});

function markUnlisted(row, isMutated) {
  if (isMutated) row.querySelector(".mutated input").click();
  if (!(isMutated && unlistedOf(row).checked)) unlistedOf(row).click();
  justDecided = row;
  if (unlistedOf(row).checked) advance();
}

const shownField = (row) => all(".donor, .quote", row).find((field) => field.offsetParent);

/** Open a gene's text field. A gene without a label gets the one that the field belongs to. */
function openField(row) {
  if (!fateOf(row) || row.hasAttribute("data-unfinished")) {
    const choice = row.querySelector(".external input, .unlisted input");
    if (choice.offsetParent) choice.click();
  }
  if (shownField(row)) typeInto(shownField(row));
}

/** The link to the passages that cite this gene's paper, or else the first that cite any source. */
function citingLink(row) {
  const own = all("[data-passages]")[all(".sources > section").indexOf(row.closest("section"))];
  return own?.querySelector("a.all") ?? document.querySelector("#citing a.all");
}

function readAt(link, region) {
  if (link) read(link);
  // Without a text to open, the region says what there is.
  else region.animate({ opacity: [0.3, 1] }, 400);
}

document.addEventListener("editor:key", (event) => {
  const { key, shift, repeat, row, target } = event.detail;
  if (key === "shift" || repeat) return;
  const last = justDecided ?? row;
  const source = last.matches("[data-source]") ? last : row;
  const letter = (group) => group && all("[data-letter]", group).find((input) => input.dataset.letter === key);
  const listening = document.querySelector(".listening");
  const addressed = source.querySelector(".addressed") ?? row.querySelector(".addressed");
  listening?.classList.remove("listening");
  if (letter(listening)) {
    letter(listening).click();
  } else if (listening && /^[a-z]$/.test(key) && !document.querySelector(`[data-hotkey="${key}"]`)) {
    // A mistyped letter must not become a label. A key that opens a field or a dialog still does that.
  } else if (shift && letter(source.querySelector(".links"))) {
    const wasUnfinished = source.hasAttribute("data-unfinished");
    if (fateOf(source) !== "lost") letter(source.querySelector(".links")).click();
    if (wasUnfinished) advance();
  } else if (key === "n" && row.matches("[data-source]")) {
    markUnlisted(row, shift);
  } else if (!shift && key === "a" && addressed && !row.querySelector("[data-key=a]")) {
    addressed.classList.add("listening");
  } else if (!shift && key === "d" && row.matches(".gene")) {
    row.querySelector("[name=driver_gene]").click();
  } else if (!shift && key === "r" && row.matches("[data-source]")) {
    row.querySelector("[name=passenger_gene]").click();
  } else if (key === "o" && (shownField(last) || row.matches(".gene"))) {
    openField(shownField(last) ? last : row);
    justDecided = null;
  } else if (!shift && key === "v" && document.querySelector("#evidence a.picture")) {
    enlarge(...all("#evidence a.picture"));
  } else if (key === "enter" && target === row) {
    readAt(document.querySelector("#evidence a[data-read]"), document.getElementById("evidence"));
  } else if (!shift && key === "y") {
    readAt(citingLink(row), document.getElementById("citing"));
  } else if (["backspace", "delete"].includes(key) && row.matches(".gene")) {
    clear(row);
  } else {
    justDecided = row.matches(".gene") && row.querySelector(`[data-key="${CSS.escape(key)}"]`) ? row : null;
    return;
  }
  event.preventDefault();
});

document.addEventListener("editor:cursor", ({ target: row }) => {
  document.querySelector(".listening")?.classList.remove("listening");
  const evidence = row.querySelector("template");
  if (evidence) document.getElementById("evidence").replaceChildren(evidence.content.cloneNode(true));
});

function fit() {
  const [board, target] = [document.querySelector(".board"), document.querySelector(".target")];
  for (let room = 4; room >= 0; room -= 1) {
    board.dataset.room = room;
    if (document.querySelector(".passages").offsetHeight >= PASSAGES_HEIGHT) break;
  }
  target.classList.toggle("fits", target.offsetHeight <= board.clientHeight);
}

/** Searching a full text takes time, so the passages are fetched once the item is on screen. */
async function loadPassages(box) {
  try {
    const response = await fetch(box.dataset.passages, { headers: { "HX-Request": "true" }, redirect: "manual" });
    if (!response.headers.has(MARK)) throw new Error("The reply is not this site's.");
    box.innerHTML = await response.text();
  } catch {
    box.firstElementChild.textContent = gettext("The passages could not be loaded. Reload the page to try again.");
  }
}

// The font size is fitted once for an item and a window, so that nothing jumps while someone works.
addEventListener("resize", fit);
const onResize = new ResizeObserver(drawWires);

document.addEventListener("editor:ready", () => {
  justDecided = toClear = null;
  showLinks();
  fit();
  document.querySelector(".board").scrollTo(0, 0);
  for (const box of all("[data-passages]")) loadPassages(box);
  // Observing draws the wires once, before the first paint.
  onResize.disconnect();
  for (const part of all(".sources, .target")) onResize.observe(part);
  document.querySelector(".board").addEventListener("scroll", drawWires, { passive: true });
});
