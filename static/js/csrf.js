export function csrfToken() {
  const prefix = `${document.querySelector('meta[name="csrf-cookie"]').content}=`;
  return document.cookie.split("; ").find((cookie) => cookie.startsWith(prefix))?.slice(prefix.length) ?? "";
}
