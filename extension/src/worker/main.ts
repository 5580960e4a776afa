// The service worker. Chrome wakes it only for listeners that are added before its first await.
import type { Command, Message } from "../protocol.ts";
import type { PopupRequest } from "../status.ts";
import { ApprovalWindow } from "./approval-window.ts";
import { Calls } from "./calls.ts";
import { Debuggees } from "./debuggees.ts";
import { reportBrowserEvents } from "./events.ts";
import { reportWhileLent } from "./lending.ts";
import { Link } from "./link.ts";
import { BrowserSession } from "./session.ts";
import { loadSettings } from "./settings.ts";
import type { Socket } from "./socket.ts";
import { Toolbar } from "./toolbar.ts";

const WATCHDOG_SECONDS = 2;

let link: Link | undefined;
const tell = (message: Message): void => link?.tell(message);

const debuggees = new Debuggees(tell);
const session = new BrowserSession();
const calls = new Calls(debuggees, session);
const approval = new ApprovalWindow((promptId, answer) => tell({ event: "answer", promptId, answer }));
const toolbar = new Toolbar();
reportBrowserEvents(debuggees, session, tell);
reportWhileLent(debuggees, tell);

// Only our own pages can connect: there is no content script, and nothing listens for other extensions.
chrome.runtime.onConnect.addListener((port) => {
  if (port.name === "approval") approval.connect(port);
  else toolbar.connect(port, obey);
});

// The alarm keeps the worker from idling out while it has no connection, and starts it again if it is stopped.
// Chrome allows an unpacked extension so short a period.
chrome.alarms.create("watchdog", { periodInMinutes: WATCHDOG_SECONDS / 60 }).catch(() => {});
chrome.alarms.onAlarm.addListener(() => debuggees.releaseIdle());
// Alarms need not survive the browser. Listening is what has Chrome start the worker.
chrome.runtime.onStartup.addListener(() => {});
start();

/** Starts a command at once. Its outcome goes to the connection that asked, never to a later one. */
async function carryOut(command: Command, socket: Socket): Promise<void> {
  if ("state" in command) return approval.show(command.state.prompt);
  const { id } = command;
  try {
    const result = await ("call" in command ? calls.make(command) : debuggees.send(command));
    socket.send({ id, result: result ?? {} });
  } catch (error) {
    socket.send({ id, error: error instanceof Error ? error.message : String(error) });
  }
}

function obey(request: PopupRequest): void {
  if ("code" in request) link?.enterCode(request.code);
  else if ("address" in request) link?.setAddress(request.address);
  else if ("paused" in request) tell({ event: "pause", paused: request.paused });
  else approval.focus();
}

async function start(): Promise<void> {
  const [settings, startedAt] = await Promise.all([loadSettings(), session.startedAt(), debuggees.releaseAll()]);
  link = new Link(settings, {
    abilities: { methods: calls.methods, lacks: calls.lacks, startedAt },
    missed: () => session.retell(),
    command: carryOut,
    lost() {
      approval.show(null);
      return debuggees.releaseAll();
    },
    changed: () => link && toolbar.show({ ...link.status, asking: approval.isOpen }),
  });
  await link.run();
}
