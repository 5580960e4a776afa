/**
 * Removes other extensions' frames from a tab, and gives their number. While there is one, such as a password
 * manager's menu, Chrome keeps the debugger off the whole tab, so this cannot be done through CDP.
 */
export async function evictForeignFrames(tabId: number): Promise<number> {
  const target = { tabId, allFrames: true };
  const frames = await chrome.scripting.executeScript({ target, func: evict, injectImmediately: true });
  return frames.reduce((removed, { result }) => removed + (result ?? 0), 0);
}

/** Chrome copies this function's text into each document, so it can use nothing from outside itself. */
function evict(): number {
  const isForeign = (element: Element, inClosedRoot: boolean): boolean => {
    if (element instanceof HTMLObjectElement) return element.data.startsWith("chrome-extension:");
    if (element instanceof HTMLEmbedElement) return element.src.startsWith("chrome-extension:");
    if (!(element instanceof HTMLIFrameElement)) return false;
    if (element.src.startsWith("chrome-extension:")) return true;
    // Some extensions hide their address by navigating a frame that has none.
    const anonymous = ["", "about:blank"].includes(element.src) && !element.srcdoc && !element.hasAttribute("sandbox");
    return inClosedRoot && anonymous && element.contentDocument === null;
  };

  let removed = 0;
  const roots: [ParentNode, boolean][] = [[document, false]];
  for (const [root, closed] of roots) {
    for (const element of root.querySelectorAll("*")) {
      if (isForeign(element, closed)) {
        element.remove();
        removed++;
      } else if (element instanceof HTMLElement) {
        const shadow = chrome.dom.openOrClosedShadowRoot(element);
        if (shadow) roots.push([shadow, closed || shadow.mode === "closed"]);
      }
    }
  }
  return removed;
}
