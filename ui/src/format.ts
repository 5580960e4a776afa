import { nowByMinute } from "./clock.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

// The words are English, but dates and numbers follow the system, unless that has a POSIX locale that Intl rejects.
const locale = /^[a-z]{2,3}(-|$)/.test(navigator.language) ? navigator.language : "en";
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const dates = (options: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat(locale, options).format;

export const clockTime = dates({ timeStyle: "medium" });
export const dayAndTime = dates({ month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
export const fullTime = dates({ dateStyle: "medium", timeStyle: "medium" });
export const number = new Intl.NumberFormat(locale, { maximumFractionDigits: 1 }).format;

export function count(amount: number, noun: string): string {
  return `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

export function ago(at: number): string {
  const age = nowByMinute() - at;
  if (age < MINUTE) return "just now";
  if (age < HOUR) return relative.format(-Math.floor(age / MINUTE), "minute");
  if (age < DAY) return relative.format(-Math.floor(age / HOUR), "hour");
  return relative.format(-Math.floor(age / DAY), "day");
}

export function duration(milliseconds: number): string {
  if (milliseconds >= 1000) return `${number(milliseconds / 1000)} s`;
  return `${number(milliseconds < 10 ? milliseconds : Math.round(milliseconds))} ms`;
}

export function product(of: { product?: string | null; productVersion?: string | null }): string {
  return [of.product, of.productVersion].filter(Boolean).join(" ");
}

/** Capitalises a message that was worded for the command line, unless it starts with a name or a path. */
export function sentence(message: string): string {
  return message.replace(/^(?!sctl)[a-z](?=[a-z]*[ :])/, (letter) => letter.toUpperCase());
}

/** `USER_REJECTED` as "User rejected". */
export function outcome(code: string): string {
  return code === "ok" ? "OK" : code.charAt(0).toUpperCase() + code.slice(1).toLowerCase().replaceAll("_", " ");
}
