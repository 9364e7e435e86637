// Searching the manual in the browser, in the index of sections that MkDocs writes.
const SHOWN = 12;
const STOP_WORDS = new Set("a an and are can do does how i in is it my of the to what why".split(" "));
const GREEK = { alpha: "α", kappa: "κ" };
const form = document.querySelector("[role=search]");
const input = form.querySelector("input");
const results = form.querySelector(".results");
const status = results.querySelector("[role=status]");
const list = results.querySelector("ol");
let sections;

async function loadSections() {
  const { docs } = await (await fetch(`${form.dataset.root}search/search_index.json`)).json();
  // The index has an entry for each page too, whose text repeats that of its sections.
  const pageTitles = new Map(docs.map(({ location, title }) => [location, title]));
  return docs
    .filter(({ location }) => location.includes("#"))
    .map(({ location, title, text }) => {
      const page = pageTitles.get(location.split("#")[0]);
      return { location, text, title: title === page ? title : `${page} › ${title}` };
    });
}

// A word also finds its other forms: "merging" finds "merge" and "merged".
function patternFor(word) {
  const stem = word.replace(/(?<=\p{L}{3})(ing|ed|ies|es|[esy])$/u, "").replaceAll(".", "\\.");
  const forms = Object.hasOwn(GREEK, word) ? `${stem}|${GREEK[word]}` : stem;
  return new RegExp(`(?<![\\p{L}\\p{N}])(?:${forms})`, "giu");
}

// Sections that have the most of the words come first. Among those, a rare word counts more, and so does one in a title.
function rank(all, patterns) {
  const scores = all.map((section) => ({ section, words: 0, weight: 0 }));
  for (const pattern of patterns) {
    const counts = all.map(({ title, text }) => (title.match(pattern) ? 30 : 0) + (text.match(pattern)?.length ?? 0));
    const rarity = Math.log(1 + all.length / counts.filter(Boolean).length);
    counts.forEach((count, index) => {
      if (!count) return;
      scores[index].words += rarity;
      scores[index].weight += rarity * Math.log(1 + count);
    });
  }
  return scores
    .filter(({ words }) => words)
    .sort((one, other) => other.words - one.words || other.weight - one.weight)
    .map(({ section }) => section);
}

function rowFor({ location, title, text }, patterns) {
  const longest = patterns.find((pattern) => text.match(pattern));
  const start = longest ? text.lastIndexOf(" ", text.search(longest) - 40) + 1 : 0;
  const excerpt = `${start ? "…" : ""}${text.slice(start, start + 150)}${text.length > start + 150 ? "…" : ""}`;
  const link = Object.assign(document.createElement("a"), { href: form.dataset.root + location, textContent: title });
  link.append(Object.assign(document.createElement("span"), { textContent: excerpt }));
  const row = document.createElement("li");
  row.append(link);
  return row;
}

async function search() {
  const all = await (sections ??= loadSections()).catch(() => (sections = undefined));
  const typed = input.value.toLowerCase().match(/[\p{L}\p{N}]+([_.][\p{L}\p{N}]+)*/gu) ?? [];
  const telling = typed.filter((word) => !STOP_WORDS.has(word));
  const words = telling.length ? telling : typed;
  const patterns = words.sort((one, other) => other.length - one.length).slice(0, 12).map(patternFor);
  const found = rank(all ?? [], patterns).slice(0, SHOWN);
  list.replaceChildren(...found.map((section) => rowFor(section, patterns)));
  if (!all) status.textContent = "The index could not be loaded. Is the server running?";
  else status.textContent = found.length ? "The best matches come first." : "No section has any of these words.";
  results.hidden = !words.length;
}

input.addEventListener("input", search);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  await search();
  list.querySelector("a")?.click();
});
document.addEventListener("click", ({ target }) => (results.hidden = target !== input || !input.value));
form.addEventListener("keydown", (event) => {
  if (event.key === "Escape") results.hidden = true;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [input, ...list.querySelectorAll("a")];
  stops[stops.indexOf(document.activeElement) + step]?.focus();
});
form.hidden = false;
