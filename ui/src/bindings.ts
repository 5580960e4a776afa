// Generated from the Rust declarations by `SCTL_UPDATE_BINDINGS=1 cargo test --workspace --bin sctl-app`.

export type Action = { "do": "showWindow", page: Page | null, } | { "do": "showPrompt" } | { "do": "setPaused", paused: boolean, } | { "do": "openPairing" } | { "do": "closePairing" } | { "do": "acceptOffer", id: string, } | { "do": "renameBrowser", id: string, name: string, } | { "do": "forgetBrowser", id: string, } | { "do": "forgetScriptCat", name: string, } | { "do": "stopTab", browserId: string, tabId: number, } | { "do": "showTab", browserId: string, tabId: number, } | { "do": "liftTaint", browserId: string, tabId: number, } | { "do": "recoverTab", browserId: string, tabId: number, } | { "do": "releaseTab", browserId: string, tabId: number, } | { "do": "openEndpoint", browserId: string, } | { "do": "closeEndpoint", browserId: string, } | { "do": "disconnectScript", browserId: string, } | { "do": "addClient", id: string, tools: Array<ToolSet>, } | { "do": "removeClient", id: string, } | { "do": "setPolicy", policy: Policy, } | { "do": "addRule", rule: Rule, } | { "do": "removeRule", rule: Rule, } | { "do": "revoke", client: string, privilege: Privilege, } | { "do": "setRetention", days: number, } | { "do": "clearAudit" } | { "do": "undo", id: number, } | { "do": "stopFlow", name: string, } | { "do": "deleteFlow", name: string, } | { "do": "setWatchMode", on: boolean, } | { "do": "setStartAtLogin", enabled: boolean, } | { "do": "finishSetup" } | { "do": "openDataFolder" } | { "do": "openExtensionFolder" } | { "do": "quit" };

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
connectedAt?: string,
/**
 * Launched for one client, and not paired.
 */
managed?: boolean, };

export type BrowserView = { info: BrowserInfo,
/**
 * The policy that holds for this browser.
 */
policy: Policy,
/**
 * The tabs that sctl is attached to.
 */
tabs: Array<WorkedTab>,
/**
 * Attached or not.
 */
held: Array<HeldTab>, endpoint: EndpointView | null, };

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

export type Choices = "site" | "onceOrAlways" | "once" | "lasting" | "lease" | "done";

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

export type EndpointActivity = { tabs: Array<EndpointTab>, commandsPerSecond: number,
/**
 * Newest first.
 */
latestMethods: Array<string>, };

export type EndpointScript = {
/**
 * Such as `Playwright/1.66.1`, if it says. This is not verified.
 */
name: string | null, since: number, activity: EndpointActivity, };

export type EndpointTab = { tabId: number, title: string, site: string | null, };

export type EndpointUrls = { httpUrl: string, wsUrl: string, };

export type EndpointView = {
/**
 * The client that was last given the URLs. None for the person, in the app.
 */
openedBy: string | null,
/**
 * Unless a script is connected then.
 */
expiresAt: number, script: EndpointScript | null, };

export type ExportFormat = "jsonl" | "csv";

export type FlowsSave = { name: string,
/**
 * The IDs of recent steps
 */
steps: Array<number>,
/**
 * Take the place of a flow with this name
 */
replace: boolean, };

export type Grant = { client: string, privilege: Privilege, createdAt: number, lastUsedAt: number,
/**
 * None for always.
 */
expiresAt: number | null, };

export type HeldTab = { tabId: number, label: string, owner: string, };

export type ImportPreview = { path: string,
/**
 * Of the file, so that what is imported is what was shown.
 */
digest: string, rows: Array<ImportRow>, };

export type ImportRow = {
/**
 * Where it starts in the file.
 */
line: number, label: string, origins: Array<string>, username: string, hasTotp: boolean,
/**
 * Why it cannot be imported.
 */
problem: string | null,
/**
 * What of it would be left out.
 */
caveat: string | null,
/**
 * It is archived, or looks like a login that is stored already.
 */
doubt: string | null, };

export type KeyStorage = "keychain" | "files";

export type Login = { id: string, label: string, origins: Array<string>, hasUsername: boolean, hasPassword: boolean, hasTotp: boolean, };

export type LoginDraft = {
/**
 * Of the login that this edits.
 */
id: string | null, label: string,
/**
 * Hosts, origins or URLs.
 */
sites: Array<string>, username: string | null, password: string | null,
/**
 * An `otpauth://` link, or base32.
 */
totp: string | null, };

export type MarkedTab = { marker: Marker, browserName: string, online: boolean,
/**
 * Only closing the tab and recovery help: a form's entry could not be verified, or a restart lost the values.
 */
needsRecovery: boolean, };

export type Marker = { kind: MarkerKind,
/**
 * Its ID.
 */
browser: string, tabId: number,
/**
 * Empty for a tab that a marked one has just opened.
 */
targetId: string, owner: string, origins: Array<string>, selectors: Array<string>, since: number, };

export type MarkerKind = "taint" | "gate";

export type Offer = { id: string, name: string, product: string | null, productVersion: string | null, };

export type Overview = { version: string, listenAddress: string, dataDir: string,
/**
 * The folder to load the extension from.
 */
extensionDir: string, keyStorage: KeyStorage, policy: Policy, paused: boolean,
/**
 * Whether an agent has made a call in the last few seconds.
 */
working: boolean, retentionDays: number,
/**
 * Flows are paced, and actions shown, in paired browsers too.
 */
watchMode: boolean, browsers: Array<BrowserView>, scriptcats: Array<ScriptCatView>,
/**
 * The MCP clients that are connected now.
 */
clients: Array<ClientView>,
/**
 * In arrival order. The first is on screen.
 */
prompts: Array<Prompt>, pairing: Pairing | null, markedTabs: Array<MarkedTab>, rules: Array<Rule>, grants: Array<Grant>, };

export type Page = "setup" | "activity" | "browsers" | "pair" | "clients" | "endpoints" | "flows" | "permissions" | "logins" | "settings";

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

export type RecentStep = {
/**
 * Rises with time.
 */
id: number, at: number, client: string, tabId: number, site: string,
/**
 * It holds no typed text.
 */
summary: string,
/**
 * Why it cannot be saved.
 */
problem: string | null, };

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

export type SavedFlow = { name: string, savedAt: number, origin: string | null,
/**
 * Each in words.
 */
steps: Array<string>,
/**
 * Names and defaults.
 */
vars: Array<[string, string]>, warnings: Array<Warning>,
/**
 * Why its file does not load.
 */
problem: string | null, };

export type ScriptCatInfo = {
/**
 * Older ScriptCats have none.
 */
id?: string, name: string, online: boolean,
/**
 * The browser that it runs in.
 */
product?: string, productVersion?: string, extensionVersion?: string,
/**
 * RFC 3339, while online.
 */
connectedAt?: string, };

export type ScriptCatView = { info: ScriptCatInfo, pairedAt: number,
/**
 * The requests that await the person there, oldest first, each as a sentence.
 */
waiting: Array<string>, };

export type Status = "idle" | "working" | "waiting" | "paused" | "noBrowser";

export type ToolSet = "compact" | "scripts" | "data" | "debug" | "cdp" | "flows" | "desk" | "all";

export type Update = { "kind": "state", state: AppState, } | { "kind": "activity" } | { "kind": "goTo", page: Page, };

export type Warning = {
/**
 * Counted from 1. It is 0 for the flow as a whole.
 */
step: number, message: string, };

export type WorkedTab = { tabId: number,
/**
 * The client that last used it.
 */
client: string, title: string, site: string | null, };
