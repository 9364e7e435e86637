// While an idea is written its page is swapped in anew. What the reader has unfolded stays unfolded.
const unfolded = new Set();

document.addEventListener("htmx:beforeSwap", () => {
  for (const details of document.querySelectorAll("details[id]")) {
    if (details.open) unfolded.add(details.id);
    else unfolded.delete(details.id);
  }
});

function unfold() {
  for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "");
}
document.addEventListener("htmx:afterSwap", unfold);
document.addEventListener("htmx:oobAfterSwap", unfold);
