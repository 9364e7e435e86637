// In the reader over the diff screen, a passage or a box becomes the evidence of a gene that is proposed as missing.
import { gettext } from "../language.js";
import { proposeGene } from "../editor/flag.js";
import { usesSingleKeys } from "../single-keys.js";
import { keyOf } from "../keyboard.js";

const roleMenu = () => document.getElementById("flag-role");

/** Let a reader that is not started yet take evidence, if the screen can propose genes. */
export function prepare(element) {
  if (!roleMenu()) return;
  element.dataset.proposes = "";
  for (const button of element.querySelectorAll("[data-reader=box], [data-reader=propose]")) button.hidden = false;
}

export function follow(reader, dialog) {
  if (!reader.selection.takesEvidence) return;

  function propose(role) {
    const { piece, problem } = reader.selection;
    if (!piece) return reader.say(problem ?? gettext("Select a passage, or drag a box, that shows the missing gene."));
    const { paper, pdf } = reader.element.dataset;
    const evidence = piece.box ? { boxes: JSON.stringify([{ label: "", ...piece, pdf }]) } : { quote: reader.text.quote(piece).replace(/\s+/g, " ") };
    proposeGene({ paper, ...evidence, ...(role && { role }) });
  }

  reader.on(reader.part("propose"), "click", () => propose());
  reader.on(dialog, "keydown", (event) => {
    const key = keyOf(event);
    const role = [...roleMenu().options].find(({ value }) => value[0] === key)?.value;
    const isTaken = event.ctrlKey || event.metaKey || event.altKey || event.shiftKey || event.target.matches("input") || !usesSingleKeys();
    if (isTaken || !(role || key === "e") || !reader.selection.piece) return;
    event.preventDefault();
    propose(role);
  });
}
