import type { Answer, Prompt } from "../protocol.ts";
import { element, setText } from "./dom.ts";

/** A click or key that was meant for whatever this window appeared over must not allow. */
const ARMING_MS = 700;

type Choice = { label: string; answer(): Answer };

const siteAnswer = (readOnly: boolean): Answer => ({
  answer: "site",
  readOnly,
  everySite: element<HTMLInputElement>("every-site").checked,
  always: element<HTMLInputElement>("always").checked,
});
const once: Choice = { label: "Allow once", answer: () => ({ answer: "once" }) };
const always: Choice = { label: "Always", answer: () => ({ answer: "always" }) };
const CHOICES: Record<Prompt["choices"], Choice[]> = {
  site: [
    { label: "Read only", answer: () => siteAnswer(true) },
    { label: "Allow", answer: () => siteAnswer(false) },
  ],
  lasting: [{ ...always, label: "Allow" }],
  onceOrAlways: [once, always],
  once: [once],
};

const port = chrome.runtime.connect({ name: "approval" });
port.onMessage.addListener(render);
port.onDisconnect.addListener(() => window.close());

const deny = (): void => port.postMessage({ answer: "deny" } satisfies Answer);
element("deny").addEventListener("click", deny);
// Enter denies wherever the focus is. Space presses the focused button.
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== "Escape") return;
  event.preventDefault();
  deny();
});

function render(prompt: Prompt): void {
  setText("title", prompt.title);
  setText("body", prompt.body);
  element("quoted").hidden = prompt.quoted.length === 0;
  element("lines").append(
    ...prompt.quoted.map((line) => Object.assign(document.createElement("li"), { textContent: line })),
  );
  element("scope").hidden = prompt.choices !== "site";

  const buttons = CHOICES[prompt.choices].map(({ label, answer }) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: label });
    button.addEventListener("click", () => port.postMessage(answer()));
    return button;
  });
  element("buttons").append(...buttons);
  armWhenSeen(buttons);

  const countDown = (): void => {
    const seconds = Math.max(0, Math.ceil((prompt.expiresAt - Date.now()) / 1000));
    setText("remaining", `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
  };
  countDown();
  setInterval(countDown, 250);

  element("dialog").hidden = false;
  element("deny").focus();
  fitWindow();
}

function armWhenSeen(buttons: HTMLButtonElement[]): void {
  let timer: number | undefined;
  const setDisabled = (disabled: boolean): void => {
    for (const button of buttons) button.disabled = disabled;
  };
  const restart = (): void => {
    setDisabled(true);
    clearTimeout(timer);
    if (!document.hidden) timer = setTimeout(() => setDisabled(false), ARMING_MS);
  };
  document.addEventListener("visibilitychange", restart);
  restart();
}

/** Fits the window to the question. One that is taller than the screen scrolls above the buttons. */
async function fitWindow(): Promise<void> {
  const [frame, zoom] = await Promise.all([chrome.windows.getCurrent(), chrome.tabs.getZoom()]);
  const { id = chrome.windows.WINDOW_ID_CURRENT, width = 0, height = 0 } = frame;
  const wanted = element("content").offsetHeight + element("footer").offsetHeight;
  const size = {
    width: Math.ceil(width + (document.body.offsetWidth - innerWidth) * zoom),
    height: Math.ceil(Math.min(height + (wanted + 1 - innerHeight) * zoom, screen.availHeight * 0.8)),
  };
  await chrome.windows.update(id, size).catch(() => {});
}
