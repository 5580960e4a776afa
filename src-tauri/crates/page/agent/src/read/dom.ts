// A form's fields shadow its properties in every world: `<input name="firstChild">` replaces `form.firstChild`.
// These go through the prototypes instead, which is also faster than a lookup on hundreds of element classes.

function getter<T extends object, K extends keyof T>(prototype: T, key: K): (target: T) => T[K] {
  const get = Object.getOwnPropertyDescriptor(prototype, key)?.get as () => T[K];
  return (target) => get.call(target);
}

const nodeType = getter(Node.prototype, "nodeType");
export const firstChild = getter(Node.prototype, "firstChild");
export const nextSibling = getter(Node.prototype, "nextSibling");
export const parentNode = getter(Node.prototype, "parentNode");
export const isConnected = getter(Node.prototype, "isConnected");
export const ownerDocument = getter(Node.prototype, "ownerDocument");
export const textContent = getter(Node.prototype, "textContent");
export const localName = getter(Element.prototype, "localName");
export const openShadowRoot = getter(Element.prototype, "shadowRoot");
export const firstElementChild = getter(Element.prototype, "firstElementChild");
export const lastElementChild = getter(Element.prototype, "lastElementChild");
export const nextElementSibling = getter(Element.prototype, "nextElementSibling");
export const previousElementSibling = getter(Element.prototype, "previousElementSibling");
export const offsetWidth = getter(HTMLElement.prototype, "offsetWidth");
export const offsetHeight = getter(HTMLElement.prototype, "offsetHeight");
export const innerText = getter(HTMLElement.prototype, "innerText");
export const documentElement = getter(Document.prototype, "documentElement");
export const activeElement = getter(Document.prototype, "activeElement");

const { getAttribute, hasAttributes: hasAnyAttribute, getBoundingClientRect } = Element.prototype;

export const attribute = (element: Element, name: string): string | null => getAttribute.call(element, name);
export const hasAttributes = (element: Element): boolean => hasAnyAttribute.call(element);
export const boxOf = (element: Element): DOMRect => getBoundingClientRect.call(element);
export const matches = (element: Element, selector: string): boolean =>
  Element.prototype.matches.call(element, selector);
export const closest = (element: Element, selector: string): Element | null =>
  Element.prototype.closest.call(element, selector);
export const rootOf = (node: Node): Node => Node.prototype.getRootNode.call(node);
export const isElement = (node: Node): node is Element => nodeType(node) === 1;
export const isText = (node: Node): node is Text => nodeType(node) === 3;

export function all(scope: Document | ShadowRoot | Element, selector: string): NodeListOf<Element> {
  if (scope instanceof ShadowRoot) return scope.querySelectorAll(selector);
  return (scope instanceof Document ? Document : Element).prototype.querySelectorAll.call(scope, selector);
}

/** Unlike a selector query, this is answered from a cache until the document changes. */
export function byTag(root: Document | ShadowRoot, tag: string): Iterable<Element> {
  return root instanceof ShadowRoot ? all(root, tag) : Document.prototype.getElementsByTagName.call(root, tag);
}

/** Whitespace runs as single spaces, and none at the ends. */
export function collapse(text: string): string {
  return (/\s\s|[^\S ]/.test(text) ? text.replace(/\s+/g, " ") : text).trim();
}
