// The browser's own storage, which may be switched off or full. The screen works without it.
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`ideagene:${key}`));
  } catch {
    return null;
  }
}

/** Returns whether it worked. A null value forgets the key. */
export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(`ideagene:${key}`);
    else localStorage.setItem(`ideagene:${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
