// Reads and sets form fields. Every field's value is a list: of its text, its chosen options, its files, or its value if it is ticked.
export const isTick = ({ type }) => type === "radio" || type === "checkbox";
export const areEqual = (one, other) => JSON.stringify(one) === JSON.stringify(other);

function read(field, [value, checked, selected]) {
  if (field.options) {
    const chosen = [...field.options].filter((option) => option[selected]);
    // A list in which the server chose nothing shows its first option.
    return (chosen.length || field.multiple ? chosen : [...field.options].slice(0, 1)).map((option) => option.value);
  }
  if (field.type === "file") return field.files;
  return isTick(field) ? (field[checked] ? [field.value] : []) : [field[value]];
}

export const valueOf = (field) => read(field, ["value", "checked", "selected"]);
/** The value that the server sent. */
export const defaultOf = (field) => read(field, ["defaultValue", "defaultChecked", "defaultSelected"]);

export function setValue(field, value) {
  if (field.options) for (const option of field.options) option.selected = value.includes(option.value);
  else if (isTick(field)) field.checked = value.includes(field.value);
  else if (field.type === "file") field.files = value;
  else field.value = value[0];
  // An estimate or the results of a search may follow the field.
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
}
