import { parseAddress, parseCode } from "../input.ts";
import { describe, type PopupRequest, type Status } from "../status.ts";
import { element, setText } from "./dom.ts";

const code = element<HTMLInputElement>("code");
const address = element<HTMLInputElement>("address");
let port = connect();
let shown: Status | undefined;

setText("version", chrome.runtime.getManifest().version_name ?? "");

element("pairing").addEventListener("submit", (event) => {
  event.preventDefault();
  const parsed = parseCode(code.value);
  showError(code, parsed ? undefined : "A code has 8 letters and digits, like 7KQ2-M9XD.");
  if (parsed && !shown?.checkingCode) ask({ code: parsed });
});

element("connection").addEventListener("submit", (event) => {
  event.preventDefault();
  const parsed = address.value.trim() === "" ? shown?.defaultAddress : parseAddress(address.value);
  showError(address, parsed ? undefined : "Enter an IP address or localhost, and a port, like 127.0.0.1:8643.");
  if (!parsed) return;
  address.value = parsed;
  ask({ address: parsed === shown?.defaultAddress ? "" : parsed });
});

element("pause").addEventListener("click", () => {
  if (shown?.link.kind === "connected") ask({ paused: !shown.link.paused });
});
element("review").addEventListener("click", () => ask({ review: true }));

function ask(request: PopupRequest): void {
  port.postMessage(request);
}

/** Connecting starts a worker that has stopped, so what is shown always comes from the live link. */
function connect(): chrome.runtime.Port {
  const opened = chrome.runtime.connect({ name: "popup" });
  opened.onMessage.addListener(render);
  opened.onDisconnect.addListener(() => {
    // Reading the error keeps it out of the extension's log.
    const delay = chrome.runtime.lastError ? 500 : 0;
    if (shown) render({ ...shown, link: { kind: "starting" } });
    setTimeout(() => {
      port = connect();
    }, delay);
  });
  return opened;
}

function render(status: Status): void {
  const { link } = status;
  const { tone, headline, detail } = describe(status);
  document.body.dataset.link = link.kind;
  element("status").dataset.tone = tone;
  setText("headline", headline);
  setText("detail", detail);

  element("identity").hidden = !status.paired || !status.name;
  setText("name", status.name ?? "");

  element("controls").hidden = link.kind !== "connected";
  element("review").hidden = !status.asking;
  const paused = link.kind === "connected" && link.paused;
  setText("pause", paused ? "Resume agents" : "Pause agents");
  element("pause").classList.toggle("primary", paused);

  const pairing = element("pairing");
  const wasHidden = pairing.hidden;
  pairing.hidden = status.paired;
  if (status.paired) code.value = "";
  else if (wasHidden) code.focus();
  setText("pair", status.checkingCode ? "Pairing…" : "Pair");
  if (status.codeError !== shown?.codeError) showError(code, status.codeError);

  if (status.address !== shown?.address) address.value = status.address;
  address.placeholder = status.defaultAddress;
  if (link.kind === "stranger" && shown?.link.kind !== "stranger") element<HTMLDetailsElement>("advanced").open = true;
  shown = status;
}

function showError(field: HTMLInputElement, message: string | undefined): void {
  field.ariaInvalid = String(message !== undefined);
  setText(`${field.id}-error`, message ?? "");
}
