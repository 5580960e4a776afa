import type { Answer, Prompt } from "../protocol.ts";

const SIZE = { width: 520, height: 340 };

type Question = { prompt: Prompt; url: string; windowId: Promise<number | undefined>; open: boolean };

/** Shows the daemon's question. Each gets a window of its own, so a click meant for one never answers the next. */
export class ApprovalWindow {
  readonly #answered: (promptId: number, answer: Answer) => void;
  #question: Question | undefined;

  constructor(answered: (promptId: number, answer: Answer) => void) {
    this.#answered = answered;
    // The window can be closed before its page has connected.
    chrome.windows.onRemoved.addListener(async (windowId) => {
      const question = this.#question;
      if (question && (await question.windowId) === windowId) this.#finish(question, { answer: "deny" });
    });
  }

  show(prompt: Prompt | null): void {
    if (prompt?.id === this.#question?.prompt.id) return;
    if (this.#question) this.#finish(this.#question);
    const url = chrome.runtime.getURL(`approval.html?${crypto.randomUUID()}`);
    this.#question = prompt ? { prompt, url, windowId: openWindow(url), open: true } : undefined;
  }

  async focus(): Promise<void> {
    const windowId = await this.#question?.windowId;
    if (windowId !== undefined) await chrome.windows.update(windowId, { focused: true }).catch(() => {});
  }

  get isOpen(): boolean {
    return this.#question?.open ?? false;
  }

  /** Takes the port of an approval page. One that we did not just open, such as a restored tab, closes itself. */
  connect(port: chrome.runtime.Port): void {
    const question = this.#question;
    if (!question?.open || port.sender?.url !== question.url) {
      port.disconnect();
      return;
    }
    port.onMessage.addListener((answer: Answer) => this.#finish(question, answer));
    port.onDisconnect.addListener(() => this.#finish(question, { answer: "deny" }));
    port.postMessage(question.prompt);
  }

  async #finish(question: Question, answer?: Answer): Promise<void> {
    if (!question.open) return;
    question.open = false;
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
