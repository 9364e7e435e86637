// What is entered in a form stays in this tab until the server has taken it. It comes back after a reload, Back or Forward,
// and after sending another form, such as the one to sign in again. A link to the page opens its forms as they are saved.
import { areEqual, defaultOf, isTick, setValue, valueOf } from "./form-controls.js";
import { recall, remember } from "./storage.js";

// The labelling screens keep drafts of their own.
const FORMS = "form[method=post]:not(#editor *)";
const FIELDS = ":is(select, textarea, input)[name]:not([type=hidden], [type=password], [type=file], [autocomplete=off])";
// These say which row, and which version of it, a form is about. The three that are left out change while it stays the same form.
const FIXED = ":is([type=hidden], button[name]):not([name=csrfmiddlewaretoken], [name=confirmed], [name=shown])";
const { user } = document.body.dataset;
const [load] = performance.getEntriesByType("navigation");

// `drafts` belong to `owner`. `sent` describes the form that is on its way, for the page that answers it.
const stored = () => recall("forms", "sessionStorage") ?? {};
const store = (changes) => remember("forms", { ...stored(), ...changes }, "sessionStorage");
const { owner, sent, lastVisit } = stored();

// A visit begins with a link and goes on through every form that is sent. A draft comes back only in its own visit.
const isNew = load?.type === "navigate";
const visit = isNew && !sent ? Date.now() : (history.state?.visit ?? lastVisit);
// The reply to a POST is left unmarked, since a reload would then ask for it with a GET.
if (isNew && (!sent || load.redirectCount)) history.replaceState({ ...history.state, visit }, "");

const controlsOf = (form, selector) => [...form.elements].filter((each) => each.matches(selector));
const fieldsByName = (form) => Map.groupBy(controlsOf(form, FIELDS), ({ name }) => name);
const actionOf = (form) => new URL(form.getAttribute("action") ?? "", location).href.split("#")[0];
const keyOf = (form) =>
  [actionOf(form), visit, controlsOf(form, FIELDS)[0]?.name, ...controlsOf(form, FIXED).map(({ value }) => value)].join(" ");
const isChanged = (fields) => !areEqual(fields.map(valueOf), fields.map(defaultOf));

/**
 * A draft has an entry for each name: the `value` entered, and the `defaults` that it was entered over. The entry fits while the
 * server sends one of those, or sends the value back, as a preview or a refusal does. It fits no other value saved since.
 */
function fits(entry, fields) {
  return entry && [entry.value, ...entry.defaults].some((each) => areEqual(each, fields.flatMap(defaultOf)));
}

function keep(form) {
  const [key, draft, { drafts }] = [keyOf(form), {}, stored()];
  for (const [name, fields] of fieldsByName(form)) {
    const [entry, served] = [drafts?.[key]?.[name], fields.flatMap(defaultOf)];
    const isGoingOn = fits(entry, fields);
    const earlier = isGoingOn ? entry.defaults.filter((each) => !areEqual(each, served)) : [];
    if (isGoingOn || isChanged(fields)) draft[name] = { value: fields.flatMap(valueOf), defaults: [...earlier, served] };
  }
  store({ drafts: { ...drafts, [key]: draft } });
}

/** With `mustReset`, a field that has no draft gets the server's value. */
function restore(part, { mustReset }) {
  const { drafts } = stored();
  for (const form of part.querySelectorAll(FORMS)) {
    const draft = drafts?.[keyOf(form)];
    for (const [name, fields] of fieldsByName(form)) {
      const hasDraft = fits(draft?.[name], fields);
      const values = hasDraft ? draft[name].value : fields.flatMap(defaultOf);
      if (!hasDraft && !(mustReset && isChanged(fields))) continue;
      fields.forEach((field, index) => setValue(field, isTick(field) || field.options ? values : [values[index] ?? ""]));
      if (hasDraft) fields[0].closest("details")?.toggleAttribute("open", true);
    }
  }
}

function describe(form) {
  return { action: actionOf(form), others: [...document.querySelectorAll(FORMS)].filter((each) => each !== form).map(keyOf) };
}

/** Forget all drafts for a saved form's address, since it may have had several steps. The other forms on its page keep theirs. */
function forget({ action, others }) {
  const left = Object.entries(stored().drafts ?? {}).filter(([key]) => key.split(" ")[0] !== action || others.includes(key));
  store({ drafts: Object.fromEntries(left) });
}

// A restored form has many changes at once, and is stored once.
const waiting = new Set();
function noteChange({ target, isTrusted }) {
  const form = target.form ?? target.closest("form");
  if (!form?.matches(FORMS) || waiting.has(form)) return;
  // Whoever types on has stopped the form that they sent.
  if (isTrusted) store({ sent: null });
  waiting.add(form);
  queueMicrotask(() => waiting.delete(form) && keep(form));
}

store({ sent: null, lastVisit: visit });
addEventListener("submit", ({ target, defaultPrevented }) => defaultPrevented || store({ sent: describe(target), lastVisit: visit }));

if (user) {
  if (user !== owner) store({ owner: user, drafts: {} });
  // A view redirects once it has saved a form, or else with an error message.
  if (sent && load?.redirectCount && load.type !== "back_forward" && !document.querySelector("main > [role=alert]:not([hidden])")) forget(sent);
  document.addEventListener("htmx:beforeOnLoad", ({ target, detail }) => {
    if (target.matches(FORMS) && detail.xhr.status < 300) forget(describe(target));
  });
  for (const type of ["input", "change"]) document.addEventListener(type, noteChange);
  // After Back, Chromium has refilled the fields by itself, whether or not they still fit.
  addEventListener("pageshow", ({ persisted }) => restore(document, { mustReset: persisted || load?.type === "back_forward" }));
  document.addEventListener("htmx:afterSettle", ({ target }) => restore(target, { mustReset: false }));
}
