// The relay's frames, as docs/protocol.md describes them.

export type Prompt = {
  id: number;
  title: string;
  body: string;
  quoted: string[];
  choices: "site" | "lasting" | "onceOrAlways" | "once" | "lease" | "done";
  /** The ID of an extension that allowing uninstalls. */
  uninstall?: string | null;
  expiresAt: number;
};

export type Answer =
  { answer: "deny" | "once" | "always" } | { answer: "site"; readOnly: boolean; everySite: boolean; always: boolean };

/** From the approval page to the worker: an answer, or that Chrome's own uninstall dialog now decides. */
export type Decision = Answer | { uninstalling: true };

export type DaemonState = { name: string; paused: boolean; waiting: number; prompt: Prompt | null };

export type CdpCommand = { tabId: number; sessionId?: string | null; method: string; params?: Record<string, unknown> };

/** Of a list, only the first `take` items are wanted, and only their `fields`. */
export type CallCommand = { call: string; args?: unknown[]; take?: number; fields?: string[] };

export type Command = ({ id: number } & (CdpCommand | CallCommand)) | { state: DaemonState };

/** What is reported only while a script is connected to the CDP endpoint. */
export type News =
  | { kind: "tabChanged"; tabId: number; url: string; title: string }
  | { kind: "tabSpawned"; tabId: number; openerTabId: number; url: string }
  | { kind: "tabGone"; tabId: number }
  | { kind: "frameLoaded"; tabId: number; url: string; fromHistory: boolean }
  | { kind: "downloadBegan"; id: number; url: string }
  | { kind: "downloadEnded"; id: number; firstUrl: string; path?: string; bytes: number };

export type Message =
  | { id: number; result: unknown }
  | { id: number; error: string }
  | { tabId: number; sessionId?: string; method: string; params: object }
  | { event: "detached"; tabId: number; reason: string }
  | { event: "tabOpened"; tabId: number; openerTabId: number; ago?: number }
  | { event: "tabActivated"; tabId: number; windowId: number }
  | { event: "windowFocused"; windowId: number }
  | { event: "tabRemoved"; tabId: number }
  | { event: "tabReplaced"; tabId: number; formerTabId: number }
  | { event: "download"; downloadId: number; url: string; filename: string }
  | { event: "news"; news: News }
  | { event: "answer"; promptId: number; answer: Answer }
  | { event: "pause"; paused: boolean }
  | { event: "alive" };
