// Saving as you go. Until the server has confirmed a change, a copy of it stays in the browser.
import { gettext } from "../language.js";
import { csrfToken } from "../csrf.js";
import { form, holds, read, write } from "./inputs.js";
import { causeOf, showFailure, showList, showObstacle, showState } from "./notices.js";
import { handOver, recall, remember, takeOver } from "../storage.js";

export const MARK = "X-IdeaGene-Editor";
const PAUSE_MS = 400;
const RETRY_MS = 4000;
const TIMEOUT_MS = 10000;

class Draft {
  tab = Math.random().toString(36).slice(2);
  changes = 0;
  saved = 0;
  queue = Promise.resolve();

  constructor(editor) {
    this.url = editor.dataset.draftUrl;
    this.lastTab = editor.dataset.lastTab;
    this.key = editor.dataset.storageKey;
    this.version = Number(editor.dataset.version);
    // A reloaded page is the same tab. A save from before the reload may reach the server after this page was made.
    this.before = takeOver(this.key);
    if (this.before) [this.tab, this.changes, this.saved] = [this.before.tab, this.before.count, this.before.count];
  }

  get isUnsaved() {
    return this.saved < this.changes;
  }

  /** These fields tell the server whether this tab has seen the latest draft. */
  get stamp() {
    return { draft_version: this.version, tab: this.tab, count: this.changes };
  }

  change() {
    this.changes += 1;
    const isKept = this.keepCopy();
    // A screen without a place for drafts on the server has only the copy.
    if (!this.url) return showState("saving", isKept ? gettext("not saved yet; kept in this browser") : gettext("not saved yet"));
    if (document.getElementById("not-saved").hidden) showState("saving", gettext("saving…"));
    this.saveIn(PAUSE_MS);
  }

  get copy() {
    return { tab: this.tab, count: this.changes, version: this.version, values: read() };
  }

  keepCopy() {
    return remember(this.key, this.copy);
  }

  dropCopy() {
    if (recall(this.key)?.tab === this.tab) remember(this.key, null);
  }

  /** Bring back an unsaved copy: at once if nothing newer was saved since, and otherwise on request. */
  recover() {
    const copy = recall(this.key) ?? (this.before?.version > this.version ? this.before : null);
    if (!copy) return;
    if (holds(copy.values)) remember(this.key, null);
    else if (copy.version >= this.version || copy.tab === this.lastTab) write(copy.values);
    else this.offer(copy);
  }

  offer(copy) {
    const banner = document.getElementById("local-copy");
    banner.hidden = false;
    banner.addEventListener("click", ({ target }) => {
      if (!target.matches("button")) return;
      banner.hidden = true;
      if (target.matches("[data-restore]")) write(copy.values);
      else if (recall(this.key)?.tab === copy.tab) remember(this.key, null);
    });
  }

  saveIn(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), delay);
  }

  /** Saves are sent one at a time, in order. */
  save() {
    clearTimeout(this.timer);
    this.queue = this.queue.then(() => this.isUnsaved && this === draft && this.url && this.send());
    return this.queue;
  }

  async send() {
    const { stamp } = this;
    const body = new URLSearchParams([...new FormData(form()), ...Object.entries(stamp)]);
    body.delete("csrfmiddlewaretoken");
    const { status, mark, reply } = await post(this.url, body);
    if (this !== draft) return;
    if (mark !== "saved") {
      showFailure(mark === "refused" ? Object.values(reply.problems).flat().join(" ") : causeOf(status), status);
      if (mark !== "refused") this.saveIn(RETRY_MS);
      return;
    }
    [this.saved, this.version] = [stamp.count, reply.version];
    showList(document.getElementById("contradictions"), reply.contradictions);
    showObstacle(reply.obstacle);
    if (this.isUnsaved) {
      this.keepCopy();
    } else {
      this.dropCopy();
      // The draft of a revision leaves the answer as it was, so the screen does not call it saved.
      if (form().elements.revises) showState("unsubmitted", gettext("not submitted"));
      else showState("saved", gettext("saved"));
    }
  }
}

async function post(url, body) {
  try {
    const response = await fetch(url, {
      method: "POST",
      body,
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
      headers: { "HX-Request": "true", "X-CSRFToken": csrfToken() },
    });
    const mark = response.headers.get(MARK);
    const status = response.type === "opaqueredirect" ? 302 : response.status;
    return { status, mark, reply: mark && (await response.json()) };
  } catch {
    return { status: 0 };
  }
}

export let draft;

document.addEventListener("editor:ready", () => {
  draft = new Draft(document.getElementById("editor"));
  draft.recover();
});
document.addEventListener("input", (event) => event.target.closest("#answer") && draft.change());
document.addEventListener("visibilitychange", () => draft?.save());
addEventListener("online", () => draft?.save());
addEventListener("pagehide", () => draft && handOver(draft.key, draft.copy));
// A page that comes back from the browser's cache still has its own state.
addEventListener("pageshow", ({ persisted }) => persisted && draft && takeOver(draft.key));
addEventListener("beforeunload", (event) => {
  if (draft?.isUnsaved && !draft.keepCopy()) event.preventDefault();
});
