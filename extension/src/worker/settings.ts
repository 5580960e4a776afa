// What the extension remembers, and what the daemon leaves in its folder.
import { parseCode } from "../input.ts";
import { randomHex } from "./crypto.ts";

export const DEFAULT_ADDRESS = "127.0.0.1:8643";

export type Settings = {
  instanceId: string;
  key?: string;
  name?: string;
  /** Set in the popup. Empty for the default. */
  address?: string;
};

export async function loadSettings(): Promise<Settings> {
  const stored = await chrome.storage.local.get<Partial<Settings>>();
  const instanceId = stored.instanceId ?? randomHex(16);
  if (!stored.instanceId) await chrome.storage.local.set({ instanceId });
  return { ...stored, instanceId };
}

export function saveSettings(settings: Settings, changes: Partial<Settings>): Promise<void> {
  Object.assign(settings, changes);
  return chrome.storage.local.set(changes);
}

/** The address of the daemon that keeps this folder. A copy loaded from elsewhere has none. */
export const keeperAddress = (): Promise<string | undefined> => readField("sctl-bundle.json", "address");

/** The code of the pairing window that is open now. */
export async function offeredCode(): Promise<string | undefined> {
  return parseCode((await readField("pairing.json", "code")) ?? "");
}

/** Chrome reads an unpacked extension's files from disk on every request. */
async function readField(file: string, field: string): Promise<string | undefined> {
  try {
    const response = await fetch(chrome.runtime.getURL(file), { cache: "no-store" });
    return (await response.json())[field];
  } catch {
    return undefined;
  }
}
