// Drives the real ScriptCat through its own pages. Nothing stays attached, since a debugger would keep its service
// worker awake and hide what happens when that stops.
import { startBrowser, until } from "../support/stack.mjs";

const byTestId = (id) => `document.querySelector('[data-testid="${id}"]')`;
const isPrompt = ({ type, url }) => type === "page" && /\/src\/(install|external_access_confirm)\.html\?/.test(url);

/** Starts Chromium with the unpacked ScriptCat in `folder`, and types the daemon's code into it. */
export async function startScriptCat(folder, daemon) {
  const browser = await startBrowser({ extensions: [folder] });
  const { cdp } = browser;
  const targets = async () => (await cdp.send("Target.getTargets")).targetInfos;
  const worker = await until(async () => (await targets()).find(({ url }) => url.endsWith("/src/service_worker.js")));
  const close = ({ targetId }) => cdp.send("Target.closeTarget", { targetId });
  const click = (page, id) =>
    until(() => page.evaluate(`(b => b && !b.disabled && (b.click(), true))(${byTestId(id)})`), { what: id });

  async function options(work) {
    const url = new URL("options.html#/tools", worker.url).href;
    const { targetId } = await cdp.send("Target.createTarget", { url });
    const page = await cdp.attach((target) => target.targetId === targetId);
    await until(() => page.evaluate(`!!${byTestId("external_access_enable_switch")}`));
    await page.evaluate(`localStorage.firstUse = "false"; window.stale = true`);
    await page.send("Page.reload");
    await until(() => page.evaluate("!window.stale"));
    await work(page);
    await close(page);
  }

  async function type(page, id, text) {
    await until(() => page.evaluate(`(field => (field.focus(), field.select(), true))(${byTestId(id)})`), { what: id });
    await page.send("Input.insertText", { text });
  }

  try {
    await options(async (page) => {
      await page.send("Emulation.setFocusEmulationEnabled", { enabled: true });
      await click(page, "external_access_enable_switch");
      await type(page, "external_access_url_input", `ws://localhost:${daemon.address.split(":")[1]}`);
      await page.evaluate("document.activeElement.blur()");
      await click(page, "external_access_enroll_open");
      const { code } = await daemon.json("connect");
      for (const [cell, letter] of [...code.replace("-", "")].entries()) {
        await type(page, `external_access_enroll_code-cell-${cell}`, letter);
      }
      await click(page, "external_access_enroll_submit");
      await until(async () => (await daemon.json("status")).extConnected);
    });
  } catch (error) {
    await browser.stop();
    throw error;
  }

  const prompt = () => until(async () => (await targets()).find(isPrompt), { what: "ScriptCat's prompt" });
  return {
    ...browser,
    prompt,
    stopAsking: () =>
      options(async (page) => {
        for (const policy of ["write", "source"]) await click(page, `external_access_${policy}_policy_allow`);
        const isStored = async () => {
          const areas = await Promise.all([chrome.storage.local.get(), chrome.storage.sync.get()]);
          return areas.flatMap(Object.values).filter((value) => value === "allow").length === 2;
        };
        await until(() => page.evaluate(`(${isStored})()`));
      }),
    /** As Chrome does to an idle one. */
    async stopWorker() {
      const page = await cdp.attach(isPrompt);
      await page.send("ServiceWorker.enable");
      await page.send("ServiceWorker.stopAllWorkers");
      await page.detach();
    },
    /** Presses "approve" or "reject" in the prompt that `call` raises, and gives the call's result. */
    async answer(call, answer) {
      const { targetId, url } = await prompt();
      const page = await cdp.attach((target) => target.targetId === targetId);
      const onInstallPage = { approve: "install-primary", reject: "external-access-reject" }[answer];
      const button = url.includes("/install.html") ? onInstallPage : `external-access-confirm-${answer}`;
      await until(() => page.evaluate(`${byTestId(button)}?.disabled === false`), { what: button });
      // The page may close before it has said that the click happened.
      await page.evaluate(`${byTestId(button)}.click()`).catch(() => {});
      const result = await call;
      await close(page).catch(() => {});
      await until(async () => !(await targets()).some((target) => target.targetId === targetId));
      return result;
    },
  };
}
