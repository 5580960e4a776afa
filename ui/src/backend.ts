// The commands of src-tauri/src/window/commands.rs. Each rejects with `{ code, message }`.
import { Channel, invoke } from "@tauri-apps/api/core";
import type {
  Action,
  AuditFacets,
  AuditQuery,
  AuditRow,
  Check,
  ClientStatus,
  EndpointUrls,
  ExportFormat,
  FlowsSave,
  ImportPreview,
  Login,
  LoginDraft,
  RecentStep,
  SavedFlow,
  ToolSet,
  Update,
} from "./bindings.ts";

export const backend = {
  subscribe: (listener: (update: Update) => void) => invoke<void>("subscribe", { updates: new Channel(listener) }),
  perform: (action: Action) => invoke<void>("perform", { action }),
  audit: (query: AuditQuery) => invoke<AuditRow[]>("audit", { query }),
  auditFacets: () => invoke<AuditFacets>("audit_facets"),
  auditChart: (from: number, step: number, buckets: number) => invoke<number[]>("audit_chart", { from, step, buckets }),
  exportAudit: (query: AuditQuery, format: ExportFormat) => invoke<number | null>("export_audit", { query, format }),
  flows: () => invoke<SavedFlow[]>("flows"),
  recentSteps: () => invoke<RecentStep[]>("recent_steps"),
  saveFlow: (flow: FlowsSave) => invoke<SavedFlow>("save_flow", { flow }),
  runFlow: (name: string, browser: string, vars: Record<string, string>) =>
    invoke<boolean>("run_flow", { name, browser, vars }),
  exportFlow: (name: string) => invoke<boolean>("export_flow", { name }),
  clients: () => invoke<ClientStatus[]>("clients"),
  configuration: (tools: ToolSet[]) => invoke<string>("configuration", { tools }),
  endpointUrls: (browserId: string) => invoke<EndpointUrls>("endpoint_urls", { browserId }),
  logins: () => invoke<Login[] | null>("logins"),
  loginUsername: (id: string) => invoke<string>("login_username", { id }),
  saveLogin: (draft: LoginDraft) => invoke<void>("save_login", { draft }),
  removeLogin: (id: string) => invoke<void>("remove_login", { id }),
  previewLogins: () => invoke<ImportPreview | null>("preview_logins"),
  importLogins: (path: string, digest: string, lines: number[]) =>
    invoke<number>("import_logins", { path, digest, lines }),
  doctor: () => invoke<Check[]>("doctor"),
};

export function messageOf(failure: unknown): string {
  return typeof failure === "object" && failure && "message" in failure ? String(failure.message) : String(failure);
}
