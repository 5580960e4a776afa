// Generated from the Rust declarations by `SCTL_UPDATE_BINDINGS=1 cargo test --workspace --bin sctl-app`.

export type Action = { "do": "showWindow", page: Page | null, } | { "do": "showPrompt" } | { "do": "setPaused", paused: boolean, } | { "do": "openPairing" } | { "do": "closePairing" } | { "do": "acceptOffer", id: string, } | { "do": "renameBrowser", id: string, name: string, } | { "do": "forgetBrowser", id: string, } | { "do": "stopTab", browserId: string, tabId: number, } | { "do": "addClient", id: string, tools: Array<ToolSet>, } | { "do": "removeClient", id: string, } | { "do": "setPolicy", policy: Policy, } | { "do": "addRule", rule: Rule, } | { "do": "removeRule", rule: Rule, } | { "do": "revoke", client: string, privilege: Privilege, } | { "do": "setRetention", days: number, } | { "do": "clearAudit" } | { "do": "undo", id: number, } | { "do": "setStartAtLogin", enabled: boolean, } | { "do": "finishSetup" } | { "do": "openDataFolder" } | { "do": "openExtensionFolder" } | { "do": "quit" };

export type AppState = { overview: Overview, status: Status,
/**
 * For each grant, the words that complete "The client may …".
 */
grantPhrases: Array<string>, startAtLogin: boolean, };

export type AuditFacets = { clients: Array<string>, sites: Array<string>, outcomes: Array<string>, };

export type AuditQuery = { client?: string, site?: string,
/**
 * An outcome, or `failed` for all but `ok` and `started`
 */
outcome?: string,
/**
 * Every word must begin a word of the row
 */
search?: string, since?: number,
/**
 * Only rows with a lower ID, for paging
 */
before?: number,
/**
 * Only rows with a higher ID, for following
 */
after?: number,
/**
 * Default 100
 */
limit?: number, };

export type AuditRow = {
/**
 * Rises with time.
 */
id: number, at: number,
/**
 * The client's label; `you` for the person and `sctl` for the daemon.
 */
client: string, browser: string | null, tabId: number | null, site: string | null, operation: string, summary: string,
/**
 * What let the call run or stopped it, such as "allowed by you" or "blocked by a rule".
 */
decision: string | null,
/**
 * `ok`, an error code, `cancelled`, or `started` for an approved call that has not ended.
 */
outcome: string, durationMs: number, resultBytes: number,
/**
 * For the app: what to undo to bring back the tabs or bookmarks that the call removed.
 */
undo?: number, };

export type BrowserInfo = { id: string, name: string, online: boolean, product?: string, productVersion?: string, extensionVersion?: string,
/**
 * RFC 3339, while online.
 */
connectedAt?: string, };

export type BrowserView = { info: BrowserInfo,
/**
 * The policy that holds for this browser.
 */
policy: Policy,
/**
 * The tabs that sctl is attached to.
 */
tabs: Array<WorkedTab>, };

export type Check = {
/**
 * `daemon`, `token`, `keychain`, `extension`, `browsers` or `clients`.
 */
id: string, title: string, state: CheckState,
/**
 * What was found.
 */
detail: string,
/**
 * What to do about a warning or a failure.
 */
remedy: string | null, };

export type CheckState = "ok" | "warning" | "failed" | "skipped";

export type Choices = "site" | "onceOrAlways" | "once" | "lasting";

export type ClientStatus = {
/**
 * What [`Clients::add`] and [`Clients::remove`] take.
 */
id: string, name: string,
/**
 * Its MCP configuration, which need not exist yet.
 */
file: string, installed: boolean,
/**
 * Whether the file has our entry.
 */
configured: boolean,
/**
 * The name that our entry gives it in prompts, grants and the list of connected clients.
 */
label: string | null,
/**
 * The tool sets of our entry.
 */
tools: Array<ToolSet>, defaultTools: Array<ToolSet>,
/**
 * Why the file cannot be read. It is then left alone.
 */
unreadable: string | null,
/**
 * Why our entry does not reach this sctl. Adding it again mends that.
 */
stale: string | null, };

export type ClientView = { label: string, since: number, };

export type DataKind = "tabs" | "clipboard" | "history" | "bookmarks" | "readingList" | "downloads" | "recentlyClosed" | "extensions";

export type ExportFormat = "jsonl" | "csv";

export type Grant = { client: string, privilege: Privilege, createdAt: number, lastUsedAt: number,
/**
 * None for always.
 */
expiresAt: number | null, };

export type KeyStorage = "keychain" | "files";

export type Offer = { id: string, name: string, product: string | null, productVersion: string | null, };

export type Overview = { version: string, listenAddress: string, dataDir: string,
/**
 * The folder to load the extension from.
 */
extensionDir: string, keyStorage: KeyStorage, policy: Policy, paused: boolean,
/**
 * Whether an agent has made a call in the last few seconds.
 */
working: boolean, retentionDays: number, browsers: Array<BrowserView>,
/**
 * The MCP clients that are connected now.
 */
clients: Array<ClientView>,
/**
 * In arrival order. The first is on screen.
 */
prompts: Array<Prompt>, pairing: Pairing | null, rules: Array<Rule>, grants: Array<Grant>, };

export type Page = "setup" | "activity" | "browsers" | "pair" | "clients" | "permissions" | "settings";

export type Pairing = {
/**
 * `XXXX-XXXX`.
 */
code: string, expiresAt: number, offers: Array<Offer>, };

export type Policy = "guarded" | "open";

export type Privilege = { "class": "read", site: string | null, } | { "class": "act", site: string | null, } | { "class": "personal", data: DataKind, } | { "class": "credentials", site: string | null, } | { "class": "files", folder: string, site: string | null, } | { "class": "destructive", action: string, };

export type Prompt = { id: number,
/**
 * The question: who wants what, and where.
 */
title: string,
/**
 * What allowing means, in which browser, and that the client's name is its own claim.
 */
body: string,
/**
 * Lines that come from a page or a model, already cut short. A dialog sets them apart.
 */
quoted: Array<string>, choices: Choices,
/**
 * The extension that allowing uninstalls. Chrome wants a click in the browser for that, so this question always
 * goes to the approval window, which answers once the extension is gone.
 */
uninstall: string | null,
/**
 * When silence refuses the request. A dialog says so, and counts down.
 */
expiresAt: number, };

export type Rule = {
/**
 * A host, or `*.example.com` for that domain and all below it.
 */
site: string, kind: RuleKind,
/**
 * None for all clients.
 */
client: string | null, };

export type RuleKind = "ask" | "read-only" | "blocked";

export type Status = "idle" | "working" | "waiting" | "paused" | "noBrowser";

export type ToolSet = "compact" | "scripts" | "data" | "debug" | "cdp" | "flows" | "desk" | "all";

export type Update = { "kind": "state", state: AppState, } | { "kind": "activity" } | { "kind": "goTo", page: Page, };

export type WorkedTab = { tabId: number,
/**
 * The client that last used it.
 */
client: string,
/**
 * The agent that holds it: its label, and its owner ID.
 */
holder: [string, string] | null, title: string, site: string | null, };
