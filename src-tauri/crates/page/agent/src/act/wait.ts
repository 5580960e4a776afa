import { all, collapse, innerText, isText } from "../read/dom.ts";
import { Look } from "../read/look.ts";
import { scrubber } from "../read/secrets.ts";
import { eachFlatChild, lineage, shadowRootOf } from "../read/shadows.ts";
import { queryAll } from "../target.ts";
import { pause, poll, type Unmet } from "./clock.ts";
import { isShown, isVisible } from "./conditions.ts";

type Condition = { kind: "text" | "gone" | "selector" | "selectorGone"; value: string };

interface Loaded {
  title: string;
  status?: number;
}

export function waitFor({ kind, value }: Condition, patience: number): Promise<{ title: string } | Unmet> {
  const quoted = JSON.stringify(value.slice(0, 100));
  const unmet = {
    text: `the text ${quoted} is not visible`,
    gone: `the text ${quoted} is not gone`,
    selector: `no visible element matches the selector ${quoted}`,
    selectorGone: `selectorGone: a visible element still matches ${quoted}`,
  }[kind];
  return poll(patience, () => {
    const present =
      kind === "text" || kind === "gone"
        ? visibleText().includes(collapse(value))
        : [...queryAll(value)].some(isVisible);
    // What has not been parsed yet is not gone.
    const holds = kind === "text" || kind === "selector" ? present : !present && document.readyState !== "loading";
    return holds ? { title: document.title } : { unmet };
  });
}

/** `innerText` knows nothing of shadow roots, so the way down to them is walked. */
export function visibleText(): string {
  const hosts = [...all(document, "*")].filter(shadowRootOf);
  const aboveHosts = new Set(hosts.flatMap((host) => [...lineage(host)]));
  const textOf = (element: Element, inShadow: boolean): string => {
    const { display, visibility } = getComputedStyle(element);
    if (display === "none" || (visibility === "visible" && !isShown(element))) return "";
    let text = "";
    if (element instanceof HTMLElement && !inShadow && !aboveHosts.has(element) && display !== "contents") {
      text = element.localName === "br" ? " " : innerText(element);
    } else {
      eachFlatChild(element, (child) => {
        if (child instanceof Element) text += textOf(child, inShadow || shadowRootOf(element) !== null);
        else if (isText(child) && visibility === "visible") text += new Look(element).transformed(child.data);
      });
    }
    return /^(inline|contents)/.test(display) ? text : ` ${text} `;
  };
  const root = document.body ?? document.documentElement;
  // Waiting for guesses must not spell out a password that the page shows.
  return root ? collapse(scrubber()(textOf(root, false))) : "";
}

export async function loaded(state: "load" | "domcontentloaded"): Promise<Loaded> {
  const timing = () => performance.getEntriesByType("navigation")[0] as PerformanceNavigationTiming | undefined;
  const reached = () =>
    document.readyState === "complete" ||
    (state === "domcontentloaded" && Boolean(timing()?.domContentLoadedEventStart));
  while (!reached()) {
    await new Promise((resolve) => {
      for (const type of ["readystatechange", "DOMContentLoaded"])
        document.addEventListener(type, resolve, { once: true });
    });
    // The page's own listeners come first.
    await pause();
  }
  return {
    title: document.title,
    status: /^(http|chrome-error)/.test(location.protocol) ? timing()?.responseStatus || undefined : undefined,
  };
}
