// The view of the PDF, drawn by PDF.js. A page is drawn when it comes near, and its picture is dropped when it is far.
import { gettext } from "../language.js";
import { recall, remember } from "../storage.js";
import { Alignment } from "./alignment.js";
import { download } from "./download.js";

const vendored = (path) => new URL(`../../vendor/pdfjs/${path}`, import.meta.url).href;
const ZOOMS = [0.5, 0.67, 0.8, 1, 1.25, 1.5, 2, 3, 4];
// Safari draws no larger canvas.
const MAX_PIXELS = 2 ** 24;
// A page that fits a wide window is drawn no larger than this many pixels a point.
const MAX_FIT = 1.7;
const MARGIN = 8;

const element = (tag, className) => Object.assign(document.createElement(tag), { className });

let pdfjs;
let worker;

async function loadLibrary() {
  pdfjs ??= await import(vendored("pdf.min.mjs")).catch(() => {
    throw new Error(gettext("The PDF viewer could not be loaded. Reload the page, or try a newer browser."));
  });
  pdfjs.GlobalWorkerOptions.workerSrc = vendored("pdf.worker.min.mjs");
  worker ??= new pdfjs.PDFWorker();
}

class Page {
  constructor(proxy, view) {
    Object.assign(this, { proxy, view, number: proxy.pageNumber, element: element("div", "pdf-page") });
    const { width, height, userUnit, rotation } = proxy.getViewport({ scale: 1 });
    Object.assign(this.element, { role: "group", ariaLabel: gettext("Page %(number)s", { number: this.number }) });
    this.element.dataset.problem = gettext("This page cannot be shown in full. The text view has its words.");
    Object.assign(this.element.dataset, { number: this.number, rotation });
    for (const [name, value] of Object.entries({ width, height, unit: userUnit })) this.element.style.setProperty(`--${name}`, value);
    this.width = width;
  }

  /** The invisible words over the picture. They stay once they are there, since a selection may reach into them. */
  loadWords() {
    this.words ??= (async () => {
      const container = element("div", "pdf-words");
      const viewport = this.proxy.getViewport({ scale: this.view.scale });
      await new pdfjs.TextLayer({ textContentSource: this.proxy.streamTextContent(), container, viewport }).render();
      this.element.append(container);
      this.alignment = new Alignment(container, this.view.text, this.view.text.pageSpan(this.number));
      this.view.onChange();
    })().catch(() => this.element.classList.add("is-broken"));
    return this.words;
  }

  async draw() {
    const { scale } = this.view;
    if (this.drawnAt === scale) return;
    this.task?.cancel();
    this.drawnAt = scale;
    const { width, height } = this.proxy.getViewport({ scale });
    const viewport = this.proxy.getViewport({ scale: scale * Math.min(devicePixelRatio, Math.sqrt(MAX_PIXELS / (width * height))) });
    const canvas = Object.assign(document.createElement("canvas"), { width: viewport.width, height: viewport.height });
    this.task = this.proxy.render({ canvas, viewport });
    this.loadWords();
    try {
      await this.task.promise;
      this.element.querySelector("canvas")?.remove();
      this.element.prepend(canvas);
    } catch (error) {
      if (!(error instanceof pdfjs.RenderingCancelledException)) this.element.classList.add("is-broken");
    }
  }

  release() {
    this.task?.cancel();
    this.drawnAt = null;
    this.element.querySelector("canvas")?.remove();
    this.proxy.cleanup();
  }

  /** The window's rectangle for a box on this page. */
  rectangleOf([left, top, right, bottom]) {
    const { x, y, width, height } = this.element.getBoundingClientRect();
    return new DOMRect(x + left * width, y + top * height, (right - left) * width, (bottom - top) * height);
  }

  /** The box on this page for a rectangle of the window. */
  boxOf({ left, top, right, bottom }) {
    const { x, y, width, height } = this.element.getBoundingClientRect();
    return [(left - x) / width, (top - y) / height, (right - x) / width, (bottom - y) / height].map((side) => Math.min(1, Math.max(0, side)));
  }

  /** A box for each line of a span, or for each part of a line. */
  linesOf(span) {
    const rectangles = (this.alignment?.rangesOf(span) ?? []).flatMap((range) => [...range.getClientRects()]);
    return rectangles.filter(({ width, height }) => width > 0 && height > 0).map((rectangle) => this.boxOf(rectangle));
  }

  boxAround(span) {
    const lines = this.linesOf(span);
    return lines.length > 0 ? [Math.min, Math.min, Math.max, Math.max].map((pick, side) => pick(...lines.map((line) => line[side]))) : null;
  }

  drawBoxes(name, boxes) {
    for (const old of this.element.querySelectorAll(`:scope > .pdf-box.${name}`)) old.remove();
    for (const [left, top, right, bottom] of boxes) {
      const box = this.element.appendChild(element("div", `pdf-box ${name}`));
      box.style.inset = [top, 1 - right, 1 - bottom, left].map((side) => `${100 * side}%`).join(" ");
    }
  }
}

export class PdfView {
  name = "pdf";
  pages = [];
  #near = new Set();

  constructor(element, text, onChange) {
    Object.assign(this, { element, text, onChange, sheet: element.parentElement });
    // The narrow view beside the genes has a zoom of its own.
    this.zoomKey = element.closest("[data-max-quote]") ? "zoom-beside-genes" : "zoom";
    this.zoom = ZOOMS.find((zoom) => zoom === recall(this.zoomKey)) ?? 1;
  }

  get alignments() {
    return this.pages.flatMap((page) => page.alignment ?? []);
  }

  /** Rejects with a message for the reader. A later call then tries again. */
  open() {
    this.opening ??= this.#open().catch((error) => {
      this.opening = null;
      throw error;
    });
    return this.opening;
  }

  async #open() {
    const bytes = download(this.element.dataset.url, gettext("The PDF")).then((response) => response.arrayBuffer());
    const [data] = await Promise.all([bytes, loadLibrary()]);
    if (this.isClosed) return;
    this.task = pdfjs.getDocument({
      data,
      worker,
      cMapUrl: vendored("cmaps/"),
      iccUrl: vendored("iccs/"),
      standardFontDataUrl: vendored("standard_fonts/"),
      wasmUrl: vendored("wasm/"),
      // The content policy allows no fonts by address, which PDF.js would name beside those of the system.
      useSystemFonts: false,
    });
    try {
      const file = await this.task.promise;
      const proxies = await Promise.all(Array.from({ length: file.numPages }, (_, index) => file.getPage(index + 1)));
      this.pages = proxies.map((proxy) => new Page(proxy, this));
    } catch {
      throw new Error(gettext("The PDF is broken, and cannot be shown."));
    }
    this.element.replaceChildren(...this.pages.map((page) => page.element));
    this.watcher = new IntersectionObserver((entries) => this.#follow(entries), { root: this.sheet, rootMargin: "100% 0px" });
    for (const page of this.pages) this.watcher.observe(page.element);
  }

  #follow(entries) {
    for (const { target, isIntersecting } of entries) {
      const page = this.pages[target.dataset.number - 1];
      if (isIntersecting) this.#near.add(page);
      else if (this.#near.delete(page)) page.release();
    }
    for (const page of this.#near) page.draw();
  }

  /** Size the pages, so that at a zoom of 1 the usual page fits the width. */
  fit() {
    const widths = this.pages.map(({ width }) => width).sort((one, other) => one - other);
    this.scale = this.zoom * Math.min(MAX_FIT, (this.sheet.clientWidth - 2 * MARGIN) / widths[(widths.length - 1) >> 1]);
    this.element.style.setProperty("--scale", this.scale);
    for (const page of this.#near) page.draw();
  }

  /** One step in or out, or back to the fitted size for 0. */
  zoomBy(step) {
    this.zoom = step ? (ZOOMS[ZOOMS.indexOf(this.zoom) + step] ?? this.zoom) : 1;
    remember(this.zoomKey, this.zoom);
  }

  /** The page at a height in the window. */
  pageAt(y) {
    return this.pages.find((page) => page.element.getBoundingClientRect().bottom + MARGIN / 2 > y) ?? this.pages.at(-1);
  }

  async loadWordsOf({ start, end }) {
    const pages = this.pages.slice(this.text.pageOf(start) - 1, this.text.pageOf(end - 1));
    await Promise.all(pages.map((page) => page.loadWords()));
  }

  close() {
    this.isClosed = true;
    this.watcher?.disconnect();
    this.task?.destroy();
  }
}
