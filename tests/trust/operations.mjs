// A valid call of every operation in the catalogue, with what it does to the page that it is aimed at.
import { fileURLToPath } from "node:url";

export const SECRET = "balance-4711";

/** Has something for every tool to work on, and counts whatever input reaches it. */
export const PAGE = `<title>${SECRET}</title><p>${SECRET}</p>
  <button id="button">Pay</button><input id="field" autofocus><input id="file" type="file">
  <select id="choice"><option>a<option>b</select><div style="height: 3000px"></div>
  <script>
    for (const type of ["pointerdown", "keydown", "input", "change"])
      addEventListener(type, () => fetch("/touched"), true);
  </script>`;

const button = { selector: "#button" };
const uuid = "00000000-0000-4000-8000-000000000000";

/** `reads` and `acts` are tried on a tab that shows the page, `opens` on its URL; `lists` name no site. */
export const tools = ({ tabId, url }) => ({
  reads: [
    ["page_snapshot", { tabId }],
    ["page_snapshot", { tabId, detail: "full" }],
    ["page_read", { tabId }],
    ["page_screenshot", { tabId }],
    ["page_scroll", { tabId, dy: 10 }],
    ["page_wait", { tabId, text: SECRET }],
    ["page_navigate", { tabId, action: "reload" }],
    ["page_navigate", { tabId, action: "goto", url }],
    ["run_flow", { tabId, steps: [{ action: "check", expectText: SECRET }] }],
    ["run_flow", { tabId, steps: [{ action: "scroll", name: "Pay", dy: 1 }] }],
    ["compile_flow", { tabId, steps: [{ action: "hover", name: "Pay" }] }],
    ["verify", { tabId, kind: "textContains", expected: SECRET }],
    ["watch_until", { tabId, kind: "text", value: SECRET, timeout: 0 }],
    ["explain", { tabId, kind: "region", x: 0, y: 0, width: 99, height: 99 }],
    ["debug_start", { tabId }],
    ["debug_console", { tabId }],
    ["debug_network", { tabId }],
    ["debug_clear", { tabId }],
  ],
  acts: [
    ["page_click", { tabId, ...button }],
    ["page_click", { tabId, x: 20, y: 60 }],
    ["page_click", { tabId, name: "Pay" }],
    ["run_flow", { tabId, steps: [{ action: "click", name: "Pay" }] }],
    ["run_flow", { tabId, steps: [{ action: "press", key: "Enter" }] }],
    ["page_hover", { tabId, ...button }],
    ["page_fill", { tabId, selector: "#field", text: "x" }],
    ["page_type", { tabId, text: "x" }],
    ["page_press", { tabId, key: "Enter" }],
    ["page_select", { tabId, selector: "#choice", values: ["b"] }],
    ["page_upload", { tabId, selector: "#file", files: [fileURLToPath(import.meta.url)] }],
    ["page_drag", { tabId, from: "#button", to: "#field" }],
    ["page_eval", { tabId, expression: "fetch('/touched')" }],
    ["page_dialog", { tabId, action: "accept" }],
    ["page_emulate", { tabId, width: 400, height: 400 }],
    ["debug_request", { tabId, id: 1 }],
    ["cdp_send", { tabId, method: "Runtime.evaluate", params: { expression: "fetch('/touched')" } }],
    ["vault", { tabId, action: "fill", login: "any", field: "username", selector: "#field" }],
    ["tabs_close", { tabIds: [tabId] }],
  ],
  // These need a keychain or a person, so they are tried only where they must be refused.
  assisted: [
    ["vault", { tabId, action: "list" }],
    ["page_handoff", { tabId, message: "Look" }],
  ],
  opens: [
    ["tabs_open", { url, background: true }],
    ["page_read", { url }],
  ],
  lists: [
    ["tabs_list", {}],
    ["windows_list", {}],
    ["tabs_activate", { tabId }],
    ["debug_status", {}],
    ["debug_stop", { tabId }],
    ["page_detach", { tabId }],
    ["cdp_endpoint", {}],
  ],
  // No site's rule stops these. tests/scriptcat runs them.
  scripts: [
    ["scripts_list", {}],
    ["scripts_metadata_get", { uuid }],
    ["scripts_source_get", { uuid }],
    ["scripts_source_grep", { uuid, query: "a" }],
    ["scripts_install_request", { url: "http://scripts.test/a.user.js" }],
    ["scripts_edit_request", { uuid, edits: [{ oldText: "a", newText: "b" }] }],
    ["scripts_toggle_request", { uuid, enable: true }],
    ["scripts_delete_request", { uuid }],
    ["scripts_run", { uuid }],
    ["scripts_logs", { uuid }],
  ],
  local: [
    ["browsers_list", {}],
    ["browser_status", {}],
    // It would change the default browser, so tests/desk tries it against Pause.
    ["browser_open", {}],
    ["browser_close", {}],
    ["list_calls", {}],
    ["list_tasks", {}],
    ["get_task", { id: "1" }],
    ["cancel_task", { id: "1" }],
    ["wait_task", { id: "1", timeout: 0 }],
    ["confirm_action", { message: "Pay?" }],
    ["browser_reap", {}],
    ["cdp_close", {}],
    ["tabs_release", { mine: true }],
  ],
});

/** The operations that only the command line has, with arguments that would loosen most if they could. */
export const commands = ({ site, browser }) => ({
  status: {},
  audit: {},
  recent_events: {},
  events_digest: {},
  recent_actions: {},
  cdp_status: {},
  claims: {},
  flows_recent: {},
  claims_reset: {},
  stop: { upgrade: true },
  scriptcats_list: {},
  scriptcats_forget: { scriptcat: "none" },
  rules_list: {},
  rules_add: { site, kind: "ask" },
  rules_remove: { site },
  pause: {},
  resume: {},
  connect: {},
  vault_fill: {
    origins: ["https://a.test"],
    element: "#field",
    field: "username",
    value: "x",
    targetId: "no-such-tab",
  },
  vault_entry: {
    origin: "https://a.test",
    fields: [{ field: "password", selector: "#field", value: "x" }],
    submit: "#button",
    deadline: 0,
    requestId: "0123456789abcdef",
    targetId: "no-such-tab",
  },
  flow_bind: { steps: [{ action: "hover", name: "Pay" }] },
  flow_step: { step: { action: "hover", name: "Pay" } },
  flows_save: { name: "none", steps: [999_999] },
  vault_recover: { browser, targetId: "no-such-tab", origin: "https://a.test" },
  browsers_forget: { browser },
  connect_accept: {},
});
