import type { Decision, Prompt } from "../protocol.ts";
import { element, setText } from "./dom.ts";

/** A click or key that was meant for whatever this window appeared over must not allow. */
const ARMING_MS = 700;

type Choice = { label: string; choose(): void };

const port = chrome.runtime.connect({ name: "approval" });
port.onMessage.addListener(render);
port.onDisconnect.addListener(() => window.close());

const decide = (decision: Decision): void => port.postMessage(decision);
const controls = element<HTMLFieldSetElement>("buttons");

element("deny").addEventListener("click", () => decide({ answer: "deny" }));
// Enter denies wherever the focus is. Space presses the focused button.
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== "Escape") return;
  event.preventDefault();
  if (!controls.disabled) decide({ answer: "deny" });
});

function choicesOf({ choices, uninstall }: Prompt): Choice[] {
  if (uninstall) return [{ label: "Uninstall", choose: () => uninstallExtension(uninstall) }];
  const plain = (label: string, answer: "once" | "always"): Choice => ({ label, choose: () => decide({ answer }) });
  const checked = (id: string): boolean => element<HTMLInputElement>(id).checked;
  const site = (label: string, readOnly: boolean): Choice => ({
    label,
    choose: () => decide({ answer: "site", readOnly, everySite: checked("every-site"), always: checked("always") }),
  });
  return {
    site: [site("Read only", true), site("Allow", false)],
    lasting: [plain("Allow", "always")],
    onceOrAlways: [plain("Allow once", "once"), plain("Always", "always")],
    once: [plain("Allow once", "once")],
    lease: [plain("Allow for 2 minutes", "once")],
    done: [plain("Done", "once")],
  }[choices];
}

/** Chrome takes this call only within a click, and then asks again in a dialog of its own. */
async function uninstallExtension(id: string): Promise<void> {
  decide({ uninstalling: true });
  controls.disabled = true;
  setText("hint", "Now answer in the browser’s own dialog.");
  await chrome.management.uninstall(id).catch(() => decide({ answer: "deny" }));
  window.close();
}

function render(prompt: Prompt): void {
  setText("title", prompt.title);
  setText("body", prompt.body);
  element("quoted").hidden = prompt.quoted.length === 0;
  element("lines").append(
    ...prompt.quoted.map((line) => Object.assign(document.createElement("li"), { textContent: line })),
  );
  element("scope").hidden = prompt.choices !== "site";

  const buttons = choicesOf(prompt).map(({ label, choose }) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: label });
    button.addEventListener("click", choose);
    return button;
  });
  controls.append(...buttons);
  armWhenSeen(buttons);

  const remaining = element("remaining");
  const countDown = (): void => {
    const seconds = Math.max(0, Math.ceil((prompt.expiresAt - Date.now()) / 1000));
    remaining.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  };
  countDown();
  setInterval(countDown, 1000);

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
