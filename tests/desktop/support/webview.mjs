import { until } from "../../support/stack.mjs";

/** Runs in the window: the enabled control with this accessible name, inside the open dialog if there is one. */
function findControl(name) {
  const nameOf = (control) =>
    control.getAttribute("aria-label") ??
    (
      document.getElementById(control.getAttribute("aria-labelledby")) ??
      control.labels?.[0]?.querySelector("strong") ??
      control
    ).textContent.trim();
  const controls = (document.querySelector("dialog[open]") ?? document).querySelectorAll("button, input, select");
  const found = [...controls].find((control) => !control.disabled && nameOf(control) === name);
  found?.scrollIntoView({ block: "center" });
  return found;
}

/** The app's window, over WebDriver. Controls are found by the name that a screen reader would give them. */
export class Webview {
  static async start(driver, binary, args) {
    await until(() => fetch(`${driver}/status`), { what: "WebKitWebDriver" });
    const capabilities = { alwaysMatch: { "webkitgtk:browserOptions": { binary, args } } };
    const { sessionId } = await new Webview(driver).send("/session", { capabilities });
    const webview = new Webview(`${driver}/session/${sessionId}`);
    await until(() => webview.text("h1"), { what: "the window's first page" });
    return webview;
  }

  constructor(base) {
    this.base = base;
  }

  async send(path, body) {
    const response = await fetch(this.base + path, body && { method: "POST", body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  }

  /** Calls a function in the window, awaiting its result. */
  evaluate(fn, ...args) {
    return this.send("/execute/sync", { script: `return (${fn})(...arguments)`, args });
  }

  text(selector = "body") {
    // biome-ignore lint/performance/useDomNodeTextContent: this is about what the person sees
    return this.evaluate((selector) => document.querySelector(selector)?.innerText ?? "", selector);
  }

  texts(selector) {
    return this.evaluate((selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent), selector);
  }

  /** Waits until the window shows some text, and gives the match. */
  async sees(expected, selector = "body") {
    let text;
    const matches = async () => {
      text = await this.text(selector);
      return typeof expected === "string" ? text.includes(expected) : expected.exec(text);
    };
    return until(matches).catch((cause) => {
      throw new Error(`The window never showed ${expected}. It shows:\n${text}`, { cause });
    });
  }

  control(name) {
    return until(() => this.evaluate(findControl, name), { what: `a control named ${name}` });
  }

  async click(name) {
    await this.on(await this.control(name), "click", {});
  }

  async type(name, text) {
    await this.on(await this.control(name), "value", { text });
  }

  async select(name, value) {
    const control = await this.control(name);
    const find = (select, value) => [...select.options].find((option) => option.value === value);
    await this.on(await until(() => this.evaluate(find, control, value), { what: `option ${value}` }), "click", {});
  }

  async property(name, property) {
    return this.on(await this.control(name), `property/${property}`);
  }

  on(element, command, body) {
    return this.send(`/element/${Object.values(element)[0]}/${command}`, body);
  }
}
