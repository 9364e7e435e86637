// The rating screen: the text follows the stage that is being scored, and the scale follows the criterion.
const idea = () => document.getElementById("idea");
let stage;

document.addEventListener("editor:ready", () => {
  // The problem is read together with the paper above it.
  stage = "problem";
});

document.addEventListener("editor:cursor", ({ target: row }) => {
  document.getElementById("scale").replaceChildren(...row.querySelector("[hidden]").cloneNode(true).children);
  const now = row.closest("[data-stage]").dataset.stage;
  if (now !== stage) idea().scrollTop = document.getElementById(`text-${now}`).offsetTop;
  stage = now;
});

document.addEventListener("editor:key", (event) => {
  const { key, shift, target } = event.detail;
  if (key !== " " || target.matches("button, a, input:not(:checked)")) return;
  idea().scrollBy(0, (shift ? -0.8 : 0.8) * idea().clientHeight);
  event.preventDefault();
});
