// Puts the next screen in place of the last. Styling and laying out new elements is most of the browser's work, so the
// parts marked `data-reused`, and the elements around them, stay and are changed to match. All else is replaced.
// Mark only parts of the answer's form that get no listener and no reply to a request.
const REUSED = "[data-reused]";
// These hold what their markup does not show: a template its content, and a field its value and the steps to undo.
const NEVER_REUSED = `${REUSED} :is(template, select, textarea, input:not([type=radio], [type=checkbox]))`;

const holdsReused = (element) => element.matches(REUSED) || element.querySelector(REUSED);

function update(old, next, isInside) {
  if (old.nodeName !== next.nodeName) return old.replaceWith(next);
  if (old.nodeType !== Node.ELEMENT_NODE) return old.data === next.data || old.replaceWith(next);
  if (!isInside && !(holdsReused(old) && holdsReused(next))) return old.replaceWith(next);
  if (isInside && old.isEqualNode(next)) return;
  for (const name of old.getAttributeNames()) if (!next.hasAttribute(name)) old.removeAttribute(name);
  for (const name of next.getAttributeNames()) {
    const value = next.getAttribute(name);
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  updateChildren(old, next, isInside || next.matches(REUSED));
}

function updateChildren(parent, nextParent, isInside) {
  let [old, next] = [parent.firstChild, nextParent.firstChild];
  while (old || next) {
    const [afterOld, afterNext] = [old?.nextSibling, next?.nextSibling];
    if (old && next) update(old, next, isInside);
    else if (old) old.remove();
    else parent.append(next);
    [old, next] = [afterOld, afterNext];
  }
}

export function swap(editor, html) {
  const { content } = Object.assign(document.createElement("template"), { innerHTML: html });
  // What has the focus goes too, or a screen reader might say nothing. It goes first, since that forces a layout.
  if (editor.contains(document.activeElement)) document.activeElement.replaceWith("");
  for (const element of editor.querySelectorAll(NEVER_REUSED)) element.replaceWith("");
  update(editor, content.firstElementChild, false);
  // What was ticked gives way to what the markup says. Resetting the form would force a layout.
  for (const input of document.querySelectorAll(`${REUSED} input`)) input.checked = input.defaultChecked;
}
