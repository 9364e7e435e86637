// Active time on an item. The server is told a running total, so a repeated or a lost report does no harm.
import { csrfToken } from "../csrf.js";
import { MARK } from "./drafts.js";
import { recall, remember } from "../storage.js";

// Reading is work too, so a pause counts if the person is back within this time. A longer one counts for nothing.
const IDLE_MS = 120_000;
const REPORT_MS = 60_000;
const ACTIVITY_EVENTS = ["keydown", "pointerdown", "pointermove", "wheel", "scroll", "input"];

class Clock {
  lastActivity = document.hidden ? null : Date.now();
  unstoredMs = 0;
  reported = 0;

  constructor(editor) {
    this.url = editor.dataset.timeUrl;
    this.key = `${editor.dataset.storageKey}:time`;
    // A new day starts a new clock, so that hours fall on the day on which they were worked.
    const day = new Date().toISOString().slice(0, 10);
    const kept = recall(this.key);
    this.total = kept?.day === day ? kept : { day, clock: Math.random().toString(36).slice(2), ms: 0 };
  }

  /** Count the time since the last activity. */
  mark() {
    const now = Date.now();
    const pause = now - (this.lastActivity ?? now);
    if (pause > 0 && pause <= IDLE_MS) this.unstoredMs += pause;
    this.lastActivity = document.hidden ? null : now;
    if (this.unstoredMs >= 1000) this.store();
  }

  store() {
    // Another tab may have this item open, and have added to the same clock.
    const kept = recall(this.key);
    if (kept?.clock === this.total.clock) this.total.ms = Math.max(this.total.ms, kept.ms);
    this.total.ms += this.unstoredMs;
    this.unstoredMs = 0;
    remember(this.key, this.total);
  }

  get stamp() {
    this.store();
    return { clock: this.total.clock, active_ms: this.total.ms };
  }

  /** Send the time that no submit will carry, because the item is left open, skipped or gone back from. */
  async report() {
    const { stamp } = this;
    if (stamp.active_ms <= this.reported) return true;
    const headers = { "HX-Request": "true", "X-CSRFToken": csrfToken() };
    const request = { method: "POST", body: new URLSearchParams(stamp), headers, redirect: "manual", keepalive: true };
    const response = await fetch(this.url, request).catch(() => null);
    if (response?.status === 204) this.reported = stamp.active_ms;
    return response?.status === 204;
  }

  async finish() {
    if (await this.report()) remember(this.key, null);
  }

  /** Forget this clock: the submit has carried all its time to the server. */
  submitted() {
    remember(this.key, null);
    clock = undefined;
  }
}

let clock;

const submits = (sender) => sender.getAttribute("hx-post") === document.getElementById("answer").getAttribute("hx-post");

function pause() {
  clock?.mark();
  clock?.report();
}

document.addEventListener("editor:ready", () => {
  clock?.finish();
  const editor = document.getElementById("editor");
  clock = editor.dataset.timeUrl ? new Clock(editor) : undefined;
});
for (const type of ACTIVITY_EVENTS) addEventListener(type, () => clock?.mark(), { capture: true, passive: true });
document.addEventListener("visibilitychange", pause);
addEventListener("pagehide", pause);
setInterval(() => clock?.report(), REPORT_MS);

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (!clock || !submits(detail.elt)) return;
  clock.mark();
  for (const [name, value] of Object.entries(clock.stamp)) detail.formData.set(name, value);
});

document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (submits(detail.requestConfig.elt) && detail.xhr.getResponseHeader(MARK) === "screen") clock?.submitted();
});
