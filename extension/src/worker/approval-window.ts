import type { Answer, Decision, Prompt } from "../protocol.ts";

/** With room for the debugging bar, which Chrome shows in this window too. */
const SIZE = { width: 520, height: 400 };

type Question = {
  prompt: Prompt;
  url: string;
  windowId: Promise<number | undefined>;
  /** While `uninstalling`, Chrome's own dialog is up. It alone decides, whatever becomes of our window. */
  stage: "asking" | "uninstalling" | "over";
};

/** Shows the daemon's question. Each gets a window of its own, so a click meant for one never answers the next. */
export class ApprovalWindow {
  readonly #answered: (promptId: number, answer: Answer) => void;
  #question: Question | undefined;

  constructor(answered: (promptId: number, answer: Answer) => void) {
    this.#answered = answered;
    // The window can be closed before its page has connected.
    chrome.windows.onRemoved.addListener(async (windowId) => {
      const question = this.#question;
      if (question && (await question.windowId) === windowId) this.#closed(question);
    });
    chrome.management.onUninstalled.addListener((id) => {
      const question = this.#question;
      if (question?.stage === "uninstalling" && question.prompt.uninstall === id)
        this.#finish(question, { answer: "once" });
    });
  }

  show(prompt: Prompt | null): void {
    const last = this.#question;
    if (prompt?.id === last?.prompt.id) return;
    // The page closes itself once Chrome's dialog has gone.
    if (last?.stage === "uninstalling") last.stage = "over";
    else if (last) this.#finish(last);
    const url = chrome.runtime.getURL(`approval.html?${crypto.randomUUID()}`);
    this.#question = prompt ? { prompt, url, windowId: openWindow(url), stage: "asking" } : undefined;
  }

  async focus(): Promise<void> {
    const windowId = await this.#question?.windowId;
    if (windowId !== undefined) await chrome.windows.update(windowId, { focused: true }).catch(() => {});
  }

  get isOpen(): boolean {
    return this.#question?.stage === "asking";
  }

  /** Takes the port of an approval page. One that we did not just open, such as a restored tab, closes itself. */
  connect(port: chrome.runtime.Port): void {
    const question = this.#question;
    if (question?.stage !== "asking" || port.sender?.url !== question.url) {
      port.disconnect();
      return;
    }
    port.onMessage.addListener((decision: Decision) => {
      if ("answer" in decision) this.#finish(question, decision);
      else if (question.stage === "asking") question.stage = "uninstalling";
    });
    port.onDisconnect.addListener(() => this.#closed(question));
    port.postMessage(question.prompt);
  }

  #closed(question: Question): void {
    if (question.stage === "asking") this.#finish(question, { answer: "deny" });
  }

  async #finish(question: Question, answer?: Answer): Promise<void> {
    if (question.stage === "over") return;
    question.stage = "over";
    if (answer) this.#answered(question.prompt.id, answer);
    const windowId = await question.windowId;
    if (windowId !== undefined) await chrome.windows.remove(windowId).catch(() => {});
  }
}

async function openWindow(url: string): Promise<number | undefined> {
  const options = { url, type: "popup", focused: true, ...SIZE } as const;
  // There may be no window to centre on, and Chrome refuses a place that is mostly off screen.
  const centred = chrome.windows.getLastFocused().then(({ left = 0, top = 0, width = 0, height = 0 }) =>
    chrome.windows.create({
      ...options,
      left: Math.round(left + (width - SIZE.width) / 2),
      top: Math.round(top + (height - SIZE.height) / 3),
    }),
  );
  return (await centred.catch(() => chrome.windows.create(options)))?.id;
}
