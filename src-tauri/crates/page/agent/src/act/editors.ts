// Rich-text and code editors, which keep a model of their own.

import { all, boxOf, closest, innerText } from "../read/dom.ts";
import { flatParent } from "../read/shadows.ts";

/** The input of a code editor that draws its text itself. */
export function isCodeInput(element: Element): boolean {
  if (element instanceof HTMLTextAreaElement) return isUnseen(element);
  return (
    element instanceof HTMLElement &&
    !element.isContentEditable &&
    Boolean((element as { editContext?: object }).editContext)
  );
}

/** Such an input is a speck that no snapshot shows, so its editor's box stands for it. */
export function codeInputIn(wrapper: Element): Element | undefined {
  if (wrapper === document.body || wrapper === document.documentElement) return undefined;
  const inputs = [...all(wrapper, "textarea:not([readonly]), [role=textbox]")];
  return inputs.length === 1 ? inputs.find(isCodeInput) : undefined;
}

/**
 * Offers text as a paste, which an editor takes as it is, where typed text gets indented and its brackets closed.
 * The clipboard is not touched. Tells whether the editor took it.
 */
export function offerPaste(element: Element, text: string): boolean {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const paste = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true });
  return !element.dispatchEvent(paste);
}

function isUnseen(textarea: HTMLTextAreaElement): boolean {
  const { opacity, color, position } = getComputedStyle(textarea);
  if (position === "static") return false;
  const wrapper = flatParent(textarea);
  const narrow = [textarea, wrapper ?? textarea].some(
    (element) => boxOf(element).width < 12 && boxOf(element).width > 0,
  );
  return narrow || opacity === "0" || color === "rgba(0, 0, 0, 0)";
}

export function editingHost(element: HTMLElement): HTMLElement {
  let host = element;
  while (host.parentElement?.isContentEditable && host !== document.body) host = host.parentElement;
  return host;
}

/** Editors differ in how they draw spaces and lines, so only the other characters are compared. */
export function keptByEditor(element: HTMLElement, text: string): string | undefined {
  if (!element.isContentEditable) return undefined;
  const bare = (text: string) => text.replace(/[\s\u200b\ufeff]/g, "");
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  let shown = "";
  while (texts.nextNode()) {
    const parent = texts.currentNode.parentElement;
    // Placeholders are marked like this.
    const ornament = parent && closest(parent, "[contenteditable=false], [aria-hidden=true]");
    if (!ornament || !element.contains(ornament)) shown += texts.currentNode.nodeValue;
  }
  const [kept, given] = [bare(shown), bare(text)];
  // Of a long text, a code editor draws only the lines around the caret.
  const excerpt =
    text.split("\n").length > 20 && kept !== "" && kept.length < given.length && given.endsWith(kept.slice(-40));
  return kept === given || excerpt ? undefined : innerText(element).trim();
}
