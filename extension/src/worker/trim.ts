// Cuts bulk that the daemon would only throw away, before it is copied to the daemon.

/** One character more than the daemon keeps, at two units each, so that it can tell that a text was cut. */
const LONGEST_LOGGED_TEXT = 20_002;

type Body = { body?: string; postData?: string; base64Encoded?: boolean };

/** Cuts the body in a result to `length` UTF-16 units, and adds the whole body's `size` in bytes. */
export function trimBody(result: Body, length: number): Body & { size: number } {
  const field = result.body === undefined ? "postData" : "body";
  const whole = result[field] ?? "";
  const padding = whole.endsWith("==") ? 2 : Number(whole.endsWith("="));
  const size = result.base64Encoded ? (whole.length / 4) * 3 - padding : new TextEncoder().encode(whole).length;
  return { ...result, [field]: whole.slice(0, length), size };
}

type Item = Record<string, unknown>;

/** Keeps only `fields` of each item, and of the items of lists within it. */
export function trimList(items: Item[], fields?: string[]): Item[] {
  if (!fields) return items;
  return items.map((item) => {
    const kept: Item = {};
    for (const field of fields) {
      const value = item[field];
      if (value !== undefined) kept[field] = Array.isArray(value) ? trimList(value, fields) : value;
    }
    return kept;
  });
}

/** Trims an event's parameters in place. False for an event that nothing reads. */
export function trimEvent(method: string, params: { request?: Record<string, unknown> }): boolean {
  switch (method) {
    case "Network.webSocketFrameSent":
    case "Network.webSocketFrameReceived":
    case "Network.eventSourceMessageReceived":
      return false;
    case "Network.requestWillBeSent":
      delete params.request?.postData;
      delete params.request?.postDataEntries;
      break;
    case "Runtime.consoleAPICalled":
    case "Runtime.exceptionThrown":
    case "Log.entryAdded":
      cutStrings(params);
  }
  return true;
}

function cutStrings(node: Record<string, unknown>): void {
  for (const key in node) {
    const value = node[key];
    if (typeof value === "string" && value.length > LONGEST_LOGGED_TEXT)
      node[key] = value.slice(0, LONGEST_LOGGED_TEXT);
    else if (typeof value === "object" && value !== null) cutStrings(value as Record<string, unknown>);
  }
}
