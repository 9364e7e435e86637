// The browser's own storage, which may be switched off or full. Every page works without it.
export function recall(key, storage = "localStorage") {
  try {
    return JSON.parse(window[storage].getItem(`ideagene:${key}`));
  } catch {
    return null;
  }
}

/** Returns whether it worked. A null value forgets the key. */
export function remember(key, value, storage = "localStorage") {
  try {
    if (value === null) window[storage].removeItem(`ideagene:${key}`);
    else window[storage].setItem(`ideagene:${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** Leave a value for the next page in this tab. If that fails, the next page counts as another tab. */
export const handOver = (key, value) => remember("left", { key, value }, "sessionStorage");

/** What the page before left under `key`. It is removed, since a duplicated tab gets a copy of this storage. */
export function takeOver(key) {
  const left = recall("left", "sessionStorage");
  remember("left", null, "sessionStorage");
  return left?.key === key ? left.value : null;
}
