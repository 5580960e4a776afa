// Chrome lets an extension debug its own pages. That would hand an agent our key and every chrome.* API.

export const OWN_PAGE_REFUSAL = "Cannot access a page of the sctl Browser extension";

/** Relative URLs count, because chrome.tabs resolves them against the extension. */
export function isOwnPage(url: unknown): boolean {
  if (typeof url !== "string" || url === "" || !URL.canParse(url, location.href)) return false;
  const { protocol, hostname, pathname } = new URL(url, location.href);
  if (protocol === "view-source:" || protocol === "blob:") return isOwnPage(pathname);
  if (protocol === "filesystem:") return url.toLowerCase().includes(chrome.runtime.id);
  return protocol === location.protocol && hostname.toLowerCase() === chrome.runtime.id;
}
