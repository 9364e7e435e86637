// Choosing a gene, a paper or a step in the atlas's picture. All that it shows is copied from the page's table.
// It is a classic script and fetches nothing, so that it also works in a site that is opened from disk.
(() => {
  const figure = document.querySelector("[data-atlas]");
  if (!figure) return;
  const scroller = figure.querySelector(".atlas-picture");
  const svg = scroller.querySelector("svg");
  const panel = document.querySelector(".atlas-panel");
  const cards = panel.querySelector("ol");
  const things = [...svg.querySelectorAll("[data-key]")];
  const facts = [...svg.querySelectorAll("[data-kind]")];
  const links = facts.filter(({ dataset }) => dataset.from && dataset.to && dataset.kind !== "addressed");
  if (!things.length) return;

  // Without their ids, the rows of what is drawn no longer pull the page away from the picture when the address changes.
  const rows = new Map();
  const drawn = new Set(things.map(({ dataset }) => dataset.key));
  for (const row of document.querySelectorAll(".atlas-tables [id]")) {
    rows.set(row.id, row);
    if (drawn.has(row.id)) row.removeAttribute("id");
  }

  const keyOf = (thing) => thing.dataset.key;
  const columnOf = (thing) => Number(thing.dataset.column);
  const heightOf = (thing) => thing.querySelector(".reach").y.baseVal.value;
  const kindOf = (key) => key.split("-")[0];
  const least = (list, cost) => list.reduce((best, each) => (best && cost(best) <= cost(each) ? best : each), null);
  let current = things.find((thing) => kindOf(keyOf(thing)) === "gene") ?? things[0];

  function reach(key, from, to) {
    const found = new Set([key]);
    for (const each of found) for (const { dataset } of links) if (dataset[from] === each) found.add(dataset[to]);
    return found;
  }

  /** What the panel shows, and the lines, ends and origins that are lit. */
  function lightFor(thing) {
    const key = keyOf(thing);
    if (kindOf(key) === "step") return { shown: new Set(), lit: facts.filter(({ dataset }) => dataset.step === key) };
    if (kindOf(key) === "paper") {
      const endsIn = (other) => Number(other.dataset.papers?.split(" ").at(-1) ?? columnOf(other));
      const shown = new Set(things.filter((other) => other !== thing && endsIn(other) === columnOf(thing)).map(keyOf));
      return { shown, lit: facts.filter(({ dataset }) => shown.has(dataset.from) || shown.has(dataset.to)) };
    }
    const [before, after] = [reach(key, "to", "from"), reach(key, "from", "to")];
    const genes = new Set([...before, ...after]);
    const isLit = ({ dataset: { kind, from, to } }) =>
      kind === "addressed" ? genes.has(from) || to === key : after.has(from) || (from ? before : genes).has(to);
    return { shown: genes, lit: facts.filter(isLit) };
  }

  /** A link into each other lineage that a gene's ancestry comes from or its descent goes to. */
  function linksOnward(key) {
    const cells = (genes, cell) => [...genes].map((gene) => rows.get(gene).children[cell]);
    const found = new Map();
    for (const cell of [...cells(reach(key, "to", "from"), 1), ...cells(reach(key, "from", "to"), 2)]) {
      for (const { parentElement: fact, textContent } of cell.querySelectorAll(".elsewhere")) {
        const gene = fact.querySelector(".tag:not(.addressed) + a[href*='#gene-']");
        if (!gene || found.has(gene.pathname)) continue;
        found.set(gene.pathname, Object.assign(gene.cloneNode(), { textContent: textContent.replace("↗ ", "") }));
      }
    }
    return [...found.values()];
  }

  function offerWaysOn(key) {
    const isGene = kindOf(key) === "gene";
    const [onward, whole] = panel.querySelector("header").children;
    onward.lastElementChild.replaceChildren(...(isGene ? linksOnward(key) : []));
    onward.hidden = !onward.querySelector("a");
    const link = isGene && rows.get(key).querySelector(".whole-thread");
    whole.hidden = !link;
    whole.classList.toggle("primary", !onward.hidden);
    if (link) Object.assign(whole, { href: link.href, textContent: link.textContent });
  }

  function copy(element, className = "") {
    const part = document.createElement("div");
    part.className = className;
    part.append(...(element.matches("tr") ? element.cells[0] : element).cloneNode(true).childNodes);
    return part;
  }

  function cardFor(key, chosen) {
    const row = rows.get(key);
    const card = document.createElement("li");
    if (kindOf(key) !== "step") card.append(copy(row.parentElement.querySelector(".atlas-paper"), "atlas-paper"));
    if (kindOf(key) !== "paper") card.append(...[...row.children].map((cell) => copy(cell)));
    if (key === chosen) card.setAttribute("aria-current", "true");
    return card;
  }

  function makeCurrent(thing) {
    current.setAttribute("tabindex", "-1");
    thing.setAttribute("tabindex", "0");
    current = thing;
  }

  function clear() {
    for (const element of svg.querySelectorAll(".lit")) element.classList.remove("lit");
    svg.querySelector("[aria-current]")?.removeAttribute("aria-current");
    svg.classList.remove("has-choice");
    panel.hidden = true;
  }

  function choose(thing) {
    clear();
    makeCurrent(thing);
    const key = keyOf(thing);
    const { shown, lit } = lightFor(thing);
    const keys = new Set([key, ...shown, ...lit.flatMap(({ dataset }) => [dataset.from, dataset.to, dataset.step])]);
    const touched = things.filter((other) => keys.has(keyOf(other)));
    const columns = new Set(touched.flatMap((other) => other.dataset.papers?.split(" ").map(Number) ?? columnOf(other)));
    const papers = things.filter((other) => kindOf(keyOf(other)) === "paper" && columns.has(columnOf(other)));
    for (const element of [...lit, ...touched, ...papers]) element.classList.add("lit");
    thing.setAttribute("aria-current", "true");
    svg.classList.add("has-choice");

    const inOrder = shown.size ? [...drawn].filter((each) => shown.has(each)) : [key];
    cards.replaceChildren(...inOrder.map((each) => cardFor(each, key)));
    offerWaysOn(key);
    panel.hidden = false;
    const card = cards.querySelector("[aria-current]");
    cards.scrollLeft = card ? card.offsetLeft - (cards.clientWidth - card.offsetWidth) / 2 : 0;
    for (const each of cards.children) if (each.scrollHeight > each.clientHeight) each.tabIndex = 0;
    bringIntoView(thing);
  }

  function bringIntoView(thing) {
    const box = thing.querySelector(".reach").getBoundingClientRect();
    const frame = scroller.getBoundingClientRect();
    if (box.left < frame.left || box.right > frame.right) {
      scroller.scrollLeft += (box.left + box.right - frame.left - frame.right) / 2;
    }
    const bottom = innerHeight - panel.offsetHeight - 64;
    if (box.bottom > bottom) scrollBy(0, Math.min(box.bottom - bottom, box.top - 40));
    else if (box.top < 40) scrollBy(0, box.top - 64);
  }

  function go(thing) {
    history.replaceState(history.state, "", `#${keyOf(thing)}`);
    choose(thing);
    thing.focus({ preventScroll: true });
  }

  function close() {
    history.replaceState(history.state, "", location.pathname + location.search);
    clear();
    current.focus({ preventScroll: true });
  }

  /** A gene leads along its line if it has one. Papers and steps lead to each other. */
  function beside(direction) {
    const [from, to] = direction > 0 ? ["from", "to"] : ["to", "from"];
    const isGene = (thing) => kindOf(keyOf(thing)) === "gene";
    const ahead = things.filter((thing) => (columnOf(thing) - columnOf(current)) * direction > 0);
    const linked = new Set(links.filter(({ dataset }) => dataset[from] === keyOf(current)).map(({ dataset }) => dataset[to]));
    const along = ahead.filter((thing) => linked.has(keyOf(thing)));
    const alike = ahead.filter((thing) => isGene(thing) === isGene(current));
    const cost = (thing) => Math.abs(columnOf(thing) - columnOf(current)) * 1e6 + Math.abs(heightOf(thing) - heightOf(current));
    return least(along.length ? along : alike, cost);
  }

  /** A column runs from the steps that lead to its paper down to its last gene. */
  function stacked(direction) {
    const distance = (thing) => (heightOf(thing) - heightOf(current)) * direction;
    const inColumn = (thing) => Math.ceil(columnOf(thing)) === Math.ceil(columnOf(current));
    return least(things.filter((thing) => inColumn(thing) && distance(thing) > 0), distance);
  }

  const papers = things.filter((thing) => kindOf(keyOf(thing)) === "paper");
  const moves = {
    ArrowLeft: () => beside(-1),
    ArrowRight: () => beside(1),
    ArrowUp: () => stacked(-1),
    ArrowDown: () => stacked(1),
    Home: () => papers[0],
    End: () => papers.at(-1),
  };

  svg.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (event.key in moves) go(moves[event.key]() ?? current);
    else if (event.key !== "Enter" && event.key !== " ") return;
    else if (current.hasAttribute("aria-current")) panel.focus();
    else go(current);
    event.preventDefault();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && svg.classList.contains("has-choice")) close();
  });
  svg.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const line = event.target.closest("[data-kind]")?.dataset;
    const thing = event.target.closest("[data-key]") ?? things.find((each) => keyOf(each) === (line?.from ?? line?.to));
    if (thing && !thing.hasAttribute("aria-current")) go(thing);
    else close();
  });
  panel.querySelector("button").addEventListener("click", close);

  function followAddress() {
    const thing = things.find((each) => `#${keyOf(each)}` === location.hash);
    if (thing) go(thing);
    else clear();
  }
  addEventListener("hashchange", followAddress);
  // A link to what is already chosen does not change the address.
  document.addEventListener("click", (event) => {
    if (location.hash && event.target.closest(":is(.atlas-tables, .atlas-panel) a")?.href === location.href) followAddress();
  });

  // The names of the roles stay in view while a long picture is scrolled.
  const roleNames = svg.querySelector(".roles-named");
  scroller.addEventListener("scroll", () => roleNames.setAttribute("transform", `translate(${scroller.scrollLeft} 0)`));

  // So do the names of the papers, while a tall picture is scrolled.
  function addShape(parent, tag, attributes) {
    const shape = parent.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    return shape;
  }
  const paperNames = addShape(svg, "g", { class: "papers-named", "aria-hidden": "true", visibility: "hidden" });
  addShape(paperNames, "rect", { x: -1, y: -1, width: svg.viewBox.baseVal.width + 2, height: 27 });
  for (const paper of papers) {
    const x = paper.querySelector(".reach").x.baseVal.value + 5;
    addShape(paperNames, "text", { x, y: 17 }).textContent = paper.dataset.name;
  }
  addEventListener("scroll", () => {
    const frame = svg.getBoundingClientRect();
    const top = (-frame.top * svg.viewBox.baseVal.width) / frame.width;
    paperNames.setAttribute("transform", `translate(0 ${top})`);
    paperNames.setAttribute("visibility", top > heightOf(papers[0]) + 18 ? "visible" : "hidden");
  });

  const jump = figure.querySelector("select");
  jump.append(...papers.map((paper) => new Option(paper.querySelector("title").textContent)));
  jump.addEventListener("change", () => {
    const paper = papers[jump.selectedIndex - 1];
    if (!paper) return;
    history.replaceState(history.state, "", `#${keyOf(paper)}`);
    choose(paper);
  });
  const fit = figure.querySelector("input");
  new ResizeObserver(() => {
    jump.parentElement.hidden = !fit.checked && scroller.scrollWidth <= scroller.clientWidth + 1;
    // At less than an eighth of its size, nothing in the picture can be made out.
    fit.parentElement.hidden = !fit.checked && scroller.scrollWidth > 8 * scroller.clientWidth;
  }).observe(scroller);

  for (const thing of things) thing.setAttribute("tabindex", "-1");
  makeCurrent(current);
  figure.querySelector(".atlas-tools").hidden = false;
  followAddress();
})();

// A link may lead to something in another part of a long lineage. The server is never told what follows the #.
if (document.querySelector("[data-in-parts]") && location.hash && !location.search) {
  const anchor = location.hash.slice(1);
  const isHere = document.getElementById(anchor) ?? document.querySelector(`[data-key="${CSS.escape(anchor)}"]`);
  if (!isHere) location.replace(`?at=${encodeURIComponent(anchor)}#${anchor}`);
}
