// The chrome.* calls that the daemon may make.
import type { CallCommand } from "../protocol.ts";
import type { Debuggees } from "./debuggees.ts";
import { evictForeignFrames } from "./foreign-frames.ts";
import { describeBrowser, listTargets } from "./lending.ts";
import { isOwnPage, OWN_PAGE_REFUSAL } from "./own-pages.ts";
import type { BrowserSession } from "./session.ts";
import { trimList } from "./trim.ts";

type Call = (...args: never[]) => unknown;

const PASSED_ON = {
  bookmarks: ["get", "getChildren", "getSubTree", "getTree", "search", "create", "move", "update", "removeTree"],
  browsingData: ["remove"],
  cookies: ["getAll", "set", "remove"],
  debugger: ["getTargets"],
  downloads: ["search", "download", "pause", "resume", "show", "cancel", "erase", "removeFile"],
  extension: ["isAllowedFileSchemeAccess"],
  history: ["search", "getVisits", "deleteUrl", "deleteRange", "deleteAll"],
  management: ["getAll", "get", "getSelf", "setEnabled"],
  readingList: ["query", "addEntry", "updateEntry", "removeEntry"],
  sessions: ["getRecentlyClosed", "restore"],
  tabGroups: ["query", "get", "update"],
  tabs: ["query", "get", "create", "update", "remove", "move", "reload", "duplicate", "group", "ungroup"],
  webNavigation: ["getAllFrames"],
  windows: ["getAll", "get", "getLastFocused", "create", "update", "remove"],
} satisfies { [Api in keyof typeof chrome]?: (keyof (typeof chrome)[Api])[] };

/** The calls that load the `url`, or list of them, in their last argument. */
const LOADING = new Set(["tabs.create", "tabs.update", "windows.create", "downloads.download"]);

export class Calls {
  /** The calls that this browser has no API for. */
  readonly lacks: string[] = [];
  readonly #calls: Map<string, Call>;

  constructor(debuggees: Debuggees, session: BrowserSession) {
    this.#calls = new Map<string, Call>([
      ["debugger.attach", ({ tabId }: { tabId: number }) => debuggees.attach(tabId)],
      ["debugger.detach", ({ tabId }: { tabId: number }) => debuggees.detach(tabId)],
      ["frames.evict", evictForeignFrames],
      ["lending.set", (lent: boolean) => void Object.assign(debuggees, { lent })],
      ["lending.targets", listTargets],
      ["lending.version", describeBrowser],
      ["runtime.reload", () => session.reloadExtension()],
    ]);
    for (const [api, names] of Object.entries(PASSED_ON)) {
      for (const name of names) {
        const call: Call | undefined = Reflect.get(chrome, api)?.[name];
        if (call) this.#calls.set(`${api}.${name}`, call);
        else this.lacks.push(`${api}.${name}`);
      }
    }
  }

  get methods(): string[] {
    return [...this.#calls.keys()];
  }

  async make({ call: name, args = [], take, fields }: CallCommand): Promise<unknown> {
    const call = this.#calls.get(name);
    if (!call) throw new Error(`This browser has no ${name}`);
    if (LOADING.has(name) && [Object(args.at(-1)).url].flat().some(isOwnPage)) throw new Error(OWN_PAGE_REFUSAL);
    const result = await call(...(args as never[]));
    return Array.isArray(result) ? trimList(result.slice(0, take), fields) : result;
  }
}
