// What is entered in a form stays in this tab until the server has taken it, and comes back after a reload, Back or Forward.
import { areEqual, defaultOf, isTick, setValue, valueOf } from "./form-controls.js";
import { recall, remember } from "./storage.js";

// The labelling screens keep drafts of their own.
const FORMS = "form[method=post]:not(#editor *)";
const FIELDS = ":is(select, textarea, input)[name]:not([type=hidden], [type=password], [type=file], [autocomplete=off])";
const { user } = document.body.dataset;
const [load] = performance.getEntriesByType("navigation");

const stored = () => recall("forms", "sessionStorage") ?? {};
const store = (changes) => remember("forms", { ...stored(), ...changes }, "sessionStorage");
const actionOf = (form) => new URL(form.getAttribute("action") ?? "", location).href.split("#")[0];

/** Hidden fields and buttons say which row, and which version of it, a form is about. */
function keyOf(form) {
  const fixed = [...form.elements].filter((each) => each.matches("[type=hidden]:not([name=csrfmiddlewaretoken]), button[name]"));
  return [actionOf(form), ...fixed.map(({ value }) => value)].join(" ");
}

/** A form's fields by their name and what the server sent under it. A draft therefore fits no field that was saved since. */
function groupsOf(form) {
  const byName = Map.groupBy([...form.elements].filter((each) => each.matches(FIELDS)), ({ name }) => name);
  return [...byName].map(([name, fields]) => [JSON.stringify([name, fields.flatMap(defaultOf)]), fields]);
}

const isChanged = (fields) => !areEqual(fields.map(valueOf), fields.map(defaultOf));

function keep(form) {
  const changed = groupsOf(form).filter(([, fields]) => isChanged(fields));
  const [key, draft] = [keyOf(form), changed.map(([group, fields]) => [group, fields.flatMap(valueOf)])];
  store({ drafts: { ...stored().drafts, [key]: Object.fromEntries(draft) } });
  // Only this place in the history gets the draft back. A link to the page opens its forms as they are saved.
  if (!history.state?.[key]) history.replaceState({ ...history.state, [key]: true }, "");
}

function restore(part, { mustReset }) {
  for (const form of part.querySelectorAll(FORMS)) {
    const draft = history.state?.[keyOf(form)] && stored().drafts?.[keyOf(form)];
    for (const [group, fields] of groupsOf(form)) {
      const values = draft?.[group] ?? (mustReset && isChanged(fields) && fields.flatMap(defaultOf));
      if (values) fields.forEach((field, index) => setValue(field, isTick(field) || field.options ? values : [values[index] ?? ""]));
      if (draft?.[group]) fields[0].closest("details")?.toggleAttribute("open", true);
    }
  }
}

/** Forget the drafts of another person, and those of the form that led here if it was saved. */
function forgetDrafts() {
  const { owner, sent, drafts = {} } = stored();
  // A view redirects once it has saved a form, or else with an error message.
  const isSaved = sent && load?.redirectCount && load.type !== "back_forward" && !document.querySelector("main > [role=alert]");
  const left = Object.entries(drafts).filter(([key]) => owner === user && !(isSaved && key.split(" ")[0] === sent));
  store({ owner: user, drafts: Object.fromEntries(left) });
}

// A restored form has many changes at once, and is stored once.
const waiting = new Set();
function noteChange({ target, isTrusted }) {
  const form = target.form ?? target.closest("form");
  if (!form?.matches(FORMS) || waiting.has(form)) return;
  if (isTrusted) store({ sent: null });
  waiting.add(form);
  queueMicrotask(() => waiting.delete(form) && keep(form));
}

if (user) {
  forgetDrafts();
  for (const type of ["input", "change"]) document.addEventListener(type, noteChange);
  addEventListener("submit", ({ target, defaultPrevented }) => defaultPrevented || store({ sent: actionOf(target) }));
  // After Back, Chromium has refilled the fields by itself, whether or not they still fit.
  addEventListener("pageshow", ({ persisted }) => restore(document, { mustReset: persisted || load?.type === "back_forward" }));
  document.addEventListener("htmx:afterSettle", ({ target }) => restore(target, { mustReset: false }));
}
store({ sent: null });
