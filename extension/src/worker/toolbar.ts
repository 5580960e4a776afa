// The toolbar button's badge and its popups.
import { describe, type PopupRequest, type Status } from "../status.ts";

const BADGE_COLORS = { good: "#187a42", attention: "#f5b53f", broken: "#c62f2f", idle: "#5f6577" };

export class Toolbar {
  readonly #popups = new Set<chrome.runtime.Port>();
  #shown: Status | undefined;

  connect(port: chrome.runtime.Port, asked: (request: PopupRequest) => void): void {
    this.#popups.add(port);
    port.onDisconnect.addListener(() => this.#popups.delete(port));
    port.onMessage.addListener(asked);
    if (this.#shown) port.postMessage(this.#shown);
  }

  show(status: Status): void {
    if (JSON.stringify(status) === JSON.stringify(this.#shown)) return;
    this.#shown = status;
    for (const popup of this.#popups) popup.postMessage(status);
    const { tone, headline } = describe(status);
    // These fail while the browser shuts down.
    Promise.allSettled([
      chrome.action.setBadgeText({ text: badge(status) }),
      chrome.action.setBadgeBackgroundColor({ color: BADGE_COLORS[tone] }),
      chrome.action.setTitle({ title: `sctl Browser: ${headline}` }),
    ]);
  }
}

function badge({ link }: Status): string {
  if (link.kind !== "connected") return link.kind === "starting" ? "…" : "!";
  if (link.paused) return "II";
  return link.waiting > 0 ? String(link.waiting) : "";
}
