// The reader: two views of one text, the place in it, and its highlights.
// A "piece" is a span `{start, end}` of the stored text or a box `{page, box}` on the PDF, as in a gene's evidence.
import { gettext } from "../language.js";
import { recall, remember } from "../storage.js";
import { Citations } from "./citations.js";
import { Controls } from "./controls.js";
import { PdfView } from "./pdf-view.js";
import { Search } from "./search.js";
import { Selection } from "./selection.js";
import { StoredText } from "./stored.js";
import { TextView } from "./text-view.js";

// Where highlights overlap, a later one lies on top.
const LAYERS = ["evidence", "citation", "in-focus", "found", "current", "chosen"];
const SETTLE_MS = 150;

export class Reader {
  #layers = new Map();
  #closing = new AbortController();
  // Each move gets a number, so that one which waited for a page gives way to a later one.
  #moves = 0;
  // The places that jumps have left, the latest last.
  #trail = [];
  // All the jumps of one search count as one.
  #isSearching = false;

  /** It opens at the first of `pieces`, or else where the person left off. */
  constructor(element, pieces = []) {
    Object.assign(this, { element, sheet: element.querySelector(".sheet") });
    this.text = new StoredText(JSON.parse(element.dataset.text));
    this.textView = new TextView(this.part("text"), this.text, () => this.paint());
    this.pdfView = this.part("pdf") && new PdfView(this.part("pdf"), this.text, () => this.paint());
    this.view = this.textView;
    this.selection = new Selection(this);
    this.search = new Search(this);
    this.citations = new Citations(this);
    this.controls = new Controls(this);
    this.#follow();
    this.kept = pieces.length > 0 ? null : recall(element.dataset.placeKey);
    const wantsPdf = this.pdfView && (recall("reader-view") !== "text" || "box" in (pieces[0] ?? {}));
    this.ready = this.#show(wantsPdf ? this.pdfView : this.textView).then(() => this.kept && this.#goToPlace(this.kept));
    this.showPieces(pieces);
  }

  part(name) {
    return this.element.querySelector(`[data-reader="${name}"]`);
  }

  on(target, type, listener, options = {}) {
    target.addEventListener(type, listener, { ...options, signal: this.#closing.signal });
  }

  say(message) {
    if (this.part("status").textContent !== message) this.part("status").textContent = message;
  }

  /** Tell a screen reader what sighted people see highlighted. */
  announce(message) {
    this.part("spoken").textContent = message;
  }

  get isPdf() {
    return this.view === this.pdfView;
  }

  get frame() {
    const { x, y } = this.sheet.getBoundingClientRect();
    return new DOMRect(x, y, this.sheet.clientWidth, this.sheet.clientHeight);
  }

  #follow() {
    for (const type of ["keydown", "pointerdown", "wheel"]) this.on(window, type, () => (this.isInUse = true), { capture: true, passive: true });
    this.on(this.sheet, "scroll", () => {
      this.controls.showPage();
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.#keepPlace(), SETTLE_MS);
    });
    this.on(this.part("query"), "blur", () => (this.#isSearching = false));
    this.on(window, "pagehide", () => this.timer && this.#keepPlace());
    this.resizing = new ResizeObserver(() => this.isPdf && this.sheet.clientWidth > 0 && this.zoom());
    this.resizing.observe(this.sheet);
  }

  close() {
    if (this.timer) this.#keepPlace();
    this.#closing.abort();
    this.resizing.disconnect();
    this.textView.close();
    this.pdfView?.close();
    for (const name of LAYERS) CSS.highlights?.delete(name);
  }

  async #show(view) {
    this.element.ariaBusy = true;
    if (view === this.pdfView) {
      // When the reader opens, the text must not show for a moment and then give way.
      this.textView.element.hidden = !this.ready;
      this.say(gettext("Opening the PDF…"));
      try {
        await view.open();
        this.say("");
      } catch (error) {
        this.say(gettext("%(problem)s This is the stored text.", { problem: error.message }));
        view = this.textView;
      }
    }
    if (this.#closing.signal.aborted) return;
    this.view = view;
    for (const each of [this.textView, this.pdfView]) if (each) each.element.hidden = each !== view;
    this.element.dataset.view = view.name;
    this.element.ariaBusy = null;
    if (this.isPdf) view.fit();
    this.sheet.scrollLeft = (this.sheet.scrollWidth - this.sheet.clientWidth) / 2;
    this.controls.showView();
    this.citations.close();
    this.paint();
  }

  /** Change to the other view, at the words that are selected or were last shown if they are in sight. */
  toggle() {
    if (!this.pdfView) return this.say(gettext("There is no PDF of this text."));
    this.ready = this.ready.then(async () => {
      const selected = this.selection.piece;
      const anchor = [selected, this.revealed].find((piece) => piece && this.isInSight(piece));
      // Someone who only looked at the other view comes back to the very same spot.
      const place = this.arrival?.scrollTop === this.sheet.scrollTop ? this.arrival.place : this.place();
      this.selection.clear();
      this.say("");
      const wanted = this.isPdf ? this.textView : this.pdfView;
      remember("reader-view", wanted.name);
      await this.#show(wanted);
      await (anchor ? this.#goTo(anchor, 1 / 4) : this.#goToPlace(place));
      this.arrival = { place, scrollTop: this.sheet.scrollTop };
      if (selected && "start" in selected) this.selection.select(selected);
    });
  }

  /** Zoom one step in or out, or back for 0, round the middle of the view. Without a step it only fits the width anew. */
  zoom(step) {
    if (!this.isPdf) return;
    const share = step === undefined ? 0 : 0.5;
    const { top, height, width } = this.frame;
    const [depth, across] = [this.#depthAt(top + share * height), (this.sheet.scrollLeft + width / 2) / this.sheet.scrollWidth];
    const isAtTop = this.sheet.scrollTop === 0;
    if (step !== undefined) this.pdfView.zoomBy(step);
    this.pdfView.fit();
    if (!isAtTop) this.#scrollTo(this.#lineAt(depth), share);
    this.sheet.scrollLeft = across * this.sheet.scrollWidth - width / 2;
    if (step !== undefined) this.citations.close();
    this.controls.showView();
  }

  /** How far into the PDF a height in the window lies: 2.5 is half way down page 2. */
  #depthAt(y) {
    const page = this.pdfView.pageAt(y);
    return page.number + Math.min(0.9999, page.boxOf(new DOMRect(0, y))[1]);
  }

  #lineAt(depth) {
    const page = this.pdfView.pages[Math.floor(depth) - 1] ?? this.pdfView.pages.at(-1);
    return page.rectangleOf([0, depth % 1, 1, depth % 1]);
  }

  /** The offset of the first words in sight, and in the PDF also the depth. */
  place() {
    const { frame } = this;
    const depth = this.isPdf ? this.#depthAt(frame.top) : null;
    const alignments = depth ? this.pdfView.pages.slice(Math.floor(depth) - 1, Math.floor(depth) + 1).flatMap((page) => page.alignment ?? []) : this.view.alignments;
    const offset = Math.min(...alignments.map((each) => each.firstIn(frame)));
    return { offset: offset < Infinity ? offset : this.text.pageSpan(Math.floor(depth ?? 1)).start, depth };
  }

  #keepPlace() {
    clearTimeout(this.timer);
    this.timer = null;
    // A glance at one piece of evidence does not move the bookmark.
    if (this.isInUse && this.sheet.clientHeight > 0 && !this.element.ariaBusy) remember(this.element.dataset.placeKey, this.place());
  }

  async #goToPlace({ offset, depth }) {
    if (this.isPdf && depth) this.#scrollTo(this.#lineAt(depth), 0);
    else if (offset > 0) await this.#goTo({ start: offset, end: Math.min(offset + 40, this.text.length) }, 0);
    else this.sheet.scrollTop = 0;
  }

  async goToPage(number) {
    await this.ready;
    await this.#jump(() => this.#goToPlace({ offset: this.text.pageSpan(number).start, depth: number }));
  }

  /** Make a move, and keep the way back if it leaves what was in sight. */
  async #jump(move) {
    const [place, { scrollTop, clientHeight }] = [this.place(), this.sheet];
    const moving = move();
    const number = this.#moves;
    await moving;
    if (number !== this.#moves || Math.abs(this.sheet.scrollTop - scrollTop) < clientHeight / 2) return;
    if (!this.#isSearching) this.#trail.push(place);
    this.#isSearching = document.activeElement === this.part("query");
  }

  async goBack() {
    await this.ready;
    this.citations.close();
    if (this.#trail.length > 0) await this.#goToPlace(this.#trail.pop());
  }

  rangesOf(span) {
    return this.view.alignments.flatMap((each) => each.rangesOf(span));
  }

  /** The window's rectangle round the start of a piece, or nothing if the view does not show it now. */
  rectangleOf(piece) {
    if ("box" in piece) return this.isPdf ? this.pdfView.pages[piece.page - 1]?.rectangleOf(piece.box) : undefined;
    return this.rangesOf(piece)[0]?.getBoundingClientRect();
  }

  isInSight(piece) {
    const [rectangle, { top, bottom }] = [this.rectangleOf(piece), this.frame];
    return Boolean(rectangle) && rectangle.bottom > top && rectangle.top < bottom;
  }

  #scrollTo(rectangle, share) {
    const { top, height, left, right } = this.frame;
    this.sheet.scrollTop += rectangle.top - top - Math.max(2, Math.min(share * height, height - rectangle.height - 8));
    if (rectangle.left < left || rectangle.right > right) this.sheet.scrollLeft += rectangle.left - left - 24;
  }

  /** Scroll a piece to a share of the view's height. Without a share, it moves only if it is not wholly in sight. */
  async #goTo(piece, share) {
    const move = (this.#moves += 1);
    // The text view has only a box's caption.
    if ("box" in piece && !this.isPdf) piece = this.text.find(piece) ?? this.text.pageSpan(piece.page);
    if (this.isPdf && "start" in piece) await this.pdfView.loadWordsOf(piece);
    if (move !== this.#moves) return;
    let rectangle = this.rectangleOf(piece);
    if (!rectangle && this.isPdf && "start" in piece) {
      rectangle = this.#lineAt(this.text.pageOf(piece.start));
      if (share !== 0) this.say(gettext("These words could not be found on the PDF's page. The text view has them."));
    }
    const { top, bottom, left, right } = this.frame;
    const isInside = rectangle?.top >= top && rectangle.bottom <= bottom - 32 && rectangle.left >= left && rectangle.right <= right;
    if (rectangle && (share !== undefined || !isInside)) this.#scrollTo(rectangle, share ?? 1 / 4);
  }

  async reveal(piece, share) {
    this.revealed = piece;
    await this.ready;
    if (this.revealed === piece && !this.#closing.signal.aborted) await this.#jump(() => this.#goTo(piece, share));
  }

  /** Highlight the pieces that the reader was opened for, and go to the first. One given by label is looked up. */
  showPieces(pieces) {
    this.pieces = pieces.flatMap((piece) => ("start" in piece || "box" in piece ? piece : (this.text.find(piece) ?? [])));
    if (pieces.length === 0) return;
    this.pieces = this.pieces.filter((piece) => ("box" in piece ? piece.page <= this.text.pages.length : piece.start < this.text.length));
    this.highlight("in-focus", this.pieces);
    if (this.pieces.length > 0) this.reveal(this.pieces[0], 1 / 4);
    else this.ready.then(() => this.say(gettext("That place was not found in this text.")));
    this.controls.showView();
  }

  showNextPiece() {
    if (this.pieces.length > 0) this.reveal(this.pieces[(this.pieces.indexOf(this.revealed) + 1) % this.pieces.length]);
  }

  highlight(name, pieces) {
    this.#layers.set(name, pieces);
    this.paint([name]);
  }

  paint(names = [...this.#layers.keys()]) {
    if (this.#closing.signal.aborted) return;
    for (const name of names) {
      const pieces = this.#layers.get(name);
      const boxes = pieces.filter((piece) => "box" in piece);
      const spans = [...pieces.filter((piece) => "start" in piece), ...(this.isPdf ? [] : boxes.flatMap((box) => this.text.find(box) ?? []))];
      const highlight = CSS.highlights && Object.assign(new Highlight(), { priority: LAYERS.indexOf(name) });
      for (const range of spans.flatMap((span) => this.rangesOf(span))) highlight?.add(range);
      CSS.highlights?.set(name, highlight);
      for (const page of this.pdfView?.pages ?? []) page.drawBoxes(name, boxes.filter((box) => box.page === page.number).map(({ box }) => box));
    }
  }

  /** Where a step starts: at the `current` span or the words last shown, unless the person has scrolled away from them. */
  from(current) {
    const isOnItsWay = current && current === this.revealed && !this.rectangleOf(current);
    if (isOnItsWay || (current && this.isInSight(current))) return current;
    const offset = this.revealed?.end && this.isInSight(this.revealed) ? this.revealed.start : this.place().offset;
    return { start: offset, end: offset };
  }
}
