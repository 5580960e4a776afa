// Knows the password fields, so that their values never leave the page. "Show password" switches a field's type,
// swaps it for a text field, or copies its value into the page; each of those is covered.

import { filledFields } from "../vault/wary.ts";
import { attribute, byTag } from "./dom.ts";

const MASK = "••••";
/** Shorter passwords are not searched for in text, where they would match ordinary words and numbers. */
const SHORTEST_SEARCHED = 6;
const REMEMBERED_FIELDS = 64;
const HINT = /pass(word|wd|code|phrase)|passwort|\bpwd?\b|^pass$|contraseña|mot de passe|密码|パスワード|пароль/i;

type Field = HTMLInputElement | HTMLTextAreaElement;

const secretFields = new WeakSet<Element>();
/** The last value seen in each password field, kept after the field is emptied or removed. */
const passwords = new Map<Field, string>();
const labelledAsPassword = new WeakSet<Element>();
const guarded = new WeakSet<Node>();

const typeChanges = new MutationObserver(noteTypeChanges);

function noteTypeChanges(records: MutationRecord[]): void {
  for (const { target, oldValue } of records) {
    if (target instanceof HTMLInputElement && oldValue?.toLowerCase() === "password") remember(target);
  }
}

function remember(field: Field): void {
  secretFields.add(field);
  // The daemon knows a filled value, and masking a part of it here would keep it from recognising the rest.
  if (!field.value || filledFields.has(field)) return;
  passwords.delete(field);
  passwords.set(field, field.value);
  if (passwords.size > REMEMBERED_FIELDS) passwords.delete(passwords.keys().next().value as Field);
}

/** Notes the password fields under `root`, and from now on those that are typed in or change their type. */
export function guardSecrets(root: Document | ShadowRoot): void {
  if (!guarded.has(root)) {
    guarded.add(root);
    typeChanges.observe(root, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
    const onInput = ({ target }: Event) => target instanceof HTMLInputElement && isSecret(target);
    EventTarget.prototype.addEventListener.call(root, "input", onInput, { capture: true, passive: true });
  }
  for (const label of byTag(root, "label")) {
    const control = label instanceof HTMLLabelElement && callsPassword(label.textContent) ? label.control : null;
    if (control) labelledAsPassword.add(control);
  }
  for (const field of byTag(root, "input")) {
    if (field instanceof HTMLInputElement && field.type === "password") remember(field);
  }
}

/** Whether the element is, was or looks like a password field. */
export function isSecret(element: Element): boolean {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return false;
  if (filledFields.has(element)) return true;
  noteTypeChanges(typeChanges.takeRecords());
  const { value } = element;
  const original = value ? [...passwords].find(([, password]) => password === value)?.[0] : undefined;
  // A field that has taken a password field's place stays secret when it is edited.
  const standsIn = original !== undefined && !original.checkVisibility();
  const secret = standsIn || secretFields.has(element) || element.type === "password" || looksSecret(element);
  if (secret) remember(element);
  return secret || original !== undefined;
}

/** Whether text in this style is drawn as dots. */
export function isMasked(style: CSSStyleDeclaration): boolean {
  return /^(disc|circle|square)$/.test(style.getPropertyValue("-webkit-text-security"));
}

/** A password may have been revealed before the agent came. */
function looksSecret(field: Field): boolean {
  if (!/^(text|tel|number|textarea)$/.test(field.type)) return false;
  if (isMasked(getComputedStyle(field))) return true;
  return field.value !== "" && isCalledPassword(field);
}

/** Whatever is typed into such a field is a secret. */
export function isCalledPassword(field: Element): boolean {
  if (!(field instanceof HTMLInputElement) || field.type !== "text") return false;
  const hints = ["autocomplete", "name", "id", "aria-label", "placeholder"].map((name) => attribute(field, name));
  return labelledAsPassword.has(field) || hints.some(callsPassword);
}

/** "Password hint" and "Email for the password reset" are not passwords. */
function callsPassword(text: string | null): boolean {
  return text !== null && HINT.test(text) && !/hint|e-?mail|search|question/i.test(text);
}

/** A function that masks every known password in a text. */
export function scrubber(): (text: string) => string {
  noteTypeChanges(typeChanges.takeRecords());
  for (const field of [...passwords.keys()]) remember(field);
  const spellings = [...passwords.values()]
    .filter((password) => password.trim().length >= SHORTEST_SEARCHED)
    .flatMap((password) => [
      password,
      password.replace(/\s+/g, " ").trim(),
      encodeURIComponent(password.toWellFormed()),
    ]);
  if (spellings.length === 0) return (text) => text;
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((masked, password) => masked.replaceAll(password, MASK), text);
}

guardSecrets(document);
