// The extension's own pages and worker, reached through the test's CDP connection as a person would reach them.
import { until } from "./until.mjs";

const isWorker = ({ type, url }) =>
  type === "service_worker" && /^chrome-extension:\/\/\w+\/worker-[\d.]+\.js$/.test(url);
const isApproval = ({ url }) => /^chrome-extension:\/\/\w+\/approval\.html/.test(url);
/** Until then, Chrome drops keys and clicks. */
const DRAWN = 'performance.getEntriesByType("paint").length > 0';
const targets = async ({ cdp }) => (await cdp.send("Target.getTargets")).targetInfos;

const findWorker = (browser) => until(async () => (await targets(browser)).find(isWorker), { what: "the worker" });

export const extensionUrl = async (browser, path) => new URL(path, (await findWorker(browser)).url).href;

export const attachWorker = (browser) => until(() => browser.cdp.attach(isWorker));

export async function inWorker(browser, expression) {
  const worker = await attachWorker(browser);
  return worker.evaluate(expression).finally(worker.detach);
}

/** Stops the service worker, as Chrome may at any time. */
export async function stopWorker(browser) {
  await browser.cdp.send("Target.closeTarget", { targetId: (await findWorker(browser)).targetId });
}

/** Reloads the extension from its folder. A worker that is on its way out answers nothing, so this waits for the next. */
export async function reloadExtension(browser) {
  const { targetId } = await findWorker(browser);
  await inWorker(browser, "setTimeout(() => chrome.runtime.reload(), 500)");
  await until(async () => (await findWorker(browser)).targetId !== targetId);
}

export const badge = (browser) => inWorker(browser, "chrome.action.getBadgeText({})");

export async function openPage(browser, url, options) {
  const { targetId } = await browser.cdp.send("Target.createTarget", { url, ...options });
  const page = drive(browser, await browser.cdp.attach((target) => target.targetId === targetId));
  await until(() => page.evaluate('location.href !== "about:blank" && document.readyState === "complete"'));
  return page;
}

/** The popup's page, in a tab. */
export const openPopup = async (browser) => openPage(browser, await extensionUrl(browser, "popup.html"));

/** Waits for the approval window to show a question. */
export function approvalWindow(browser) {
  // It is looked for anew each time, because the first one found may be the last question's, about to close.
  const shown = async () => {
    const page = drive(browser, await browser.cdp.attach(isApproval));
    return (await page.evaluate(`document.activeElement.id === "deny" && ${DRAWN}`)) && page;
  };
  return until(shown, { what: "the approval window" });
}

export const noApprovalWindow = (browser) => until(async () => !(await targets(browser)).some(isApproval));

/** Turns developer mode on, as a person must before "Load unpacked". Gives the extensions page. */
export async function enterDeveloperMode(browser) {
  const page = await openPage(browser, "chrome://extensions/", { background: true });
  await page.evaluate("chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true })");
  return page;
}

/** Starts collecting what the extensions page lists under Errors. Gives a function that reads the list. */
export async function watchErrorLog(browser) {
  const page = await enterDeveloperMode(browser);
  const id = JSON.stringify(new URL((await findWorker(browser)).url).host);
  await page.evaluate(
    `chrome.developerPrivate.updateExtensionConfiguration({ extensionId: ${id}, errorCollection: true })`,
  );
  return async () => {
    const { manifestErrors, runtimeErrors } = await page.evaluate(`chrome.developerPrivate.getExtensionInfo(${id})`);
    return [...manifestErrors, ...runtimeErrors].map(({ message }) => message);
  };
}

const KEY_CODES = { Enter: 13, Escape: 27, Tab: 9, " ": 32 };

function drive(browser, page) {
  // An answer closes the approval window, at times before Chrome has acknowledged the input.
  const input = (method, events) => Promise.allSettled(events.map((event) => page.send(method, event)));
  const text = () => page.evaluate("document.body.innerText");
  return {
    ...page,
    text,
    async shows(pattern) {
      await until(async () => pattern.test(await text())).catch(async () => {
        throw new Error(`The page never showed ${pattern}, but:\n${await text()}`);
      });
    },
    /** Clicks the button, label or summary with this text, once it is enabled. */
    async click(name) {
      const locate = `{
        const control = [...document.querySelectorAll("button:enabled, label, summary")]
          .find((control) => control.checkVisibility() && control.innerText.trim() === ${JSON.stringify(name)});
        window.unclicked = true;
        control?.addEventListener("click", () => delete window.unclicked, { capture: true, once: true });
        control?.getBoundingClientRect().toJSON();
      }`;
      let last;
      // A new window drops input until it has been drawn, and the debugging bar moves its content as it slides in.
      const landed = async () => {
        const previous = last;
        last = await page.evaluate(locate);
        if (!last || last.y !== previous?.y) return false;
        const at = { x: last.x + last.width / 2, y: last.y + last.height / 2, button: "left", clickCount: 1 };
        await input(
          "Input.dispatchMouseEvent",
          ["mousePressed", "mouseReleased"].map((type) => ({ type, ...at })),
        );
        return page.evaluate("!window.unclicked").catch(() => true);
      };
      await until(landed, { what: `a click on "${name}"` });
    },
    press(key) {
      const event = { key, windowsVirtualKeyCode: KEY_CODES[key], text: { Enter: "\r", " ": " " }[key] };
      return input(
        "Input.dispatchKeyEvent",
        ["keyDown", "keyUp"].map((type) => ({ type, ...event })),
      );
    },
    /** Replaces the text of the field with this label, and presses Enter. */
    async enter(label, value) {
      await this.click(label);
      await page.evaluate("document.activeElement.select()");
      await page.send("Input.insertText", { text: value });
      await this.press("Enter");
    },
    close: () => browser.cdp.send("Target.closeTarget", { targetId: page.targetId }),
  };
}
