// The app's side of MCP Apps. A host shows the frame only once it has heard that the app is ready.

interface HostContext {
  theme?: string;
}

interface Message {
  id?: number | string;
  method?: string;
  params?: HostContext;
  result?: { hostContext?: HostContext };
}

const GREETING = "greeting";

export function meetHost(): void {
  if (parent === window) return;
  addEventListener("message", ({ source, data }: MessageEvent<Message | null>) => {
    if (source === parent && data) hear(data);
  });
  const appInfo = { name: "browser-replay", version: "1" };
  const params = { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" };
  send({ id: GREETING, method: "ui/initialize", params });
}

function hear({ id, method, params, result }: Message): void {
  if (id === GREETING && result) {
    follow(result.hostContext);
    send({ method: "ui/notifications/initialized", params: {} });
    new ResizeObserver(reportSize).observe(document.body);
  } else if (method === "ui/notifications/host-context-changed") {
    follow(params);
  } else if (method === "ping" || method === "ui/resource-teardown") {
    send({ id, result: {} });
  }
}

function follow(context?: HostContext): void {
  if (context?.theme === "light" || context?.theme === "dark")
    document.documentElement.style.colorScheme = context.theme;
}

function reportSize(): void {
  send({ method: "ui/notifications/size-changed", params: { height: Math.ceil(document.body.offsetHeight) } });
}

function send(message: object): void {
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}
