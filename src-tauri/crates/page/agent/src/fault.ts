export type Code =
  "INVALID_REQUEST" | "NOT_FOUND" | "STALE_REF" | "TARGET_AMBIGUOUS" | "PAYLOAD_TOO_LARGE" | "TAB_TAINTED";

/** Ends the call with this error. It is thrown as a string, which CDP hands over as it is. */
export function fail(code: Code, message: string): never {
  throw JSON.stringify({ code, message });
}
