import { pairingMacKey, randomHex, sessionMacKey, sign, unwrapKey, verify, type WrappedKey } from "./crypto.ts";
import type { Socket } from "./socket.ts";

const AUTHENTICATION_MS = 5000;

/** The pairing's key, or a one-time code, which was either typed or `offered` through the extension's folder. */
export type Credential = { key: string } | { code: string; offered: boolean };

export type Abilities = { methods: string[]; lacks: string[]; startedAt: number };

/** The daemon proved itself but turned this browser down, in words for the person. */
export class Declined extends Error {}

type Frame<Params> = { id?: string; method?: string; params: Params; error?: { message: string } };

/** Proves both sides to each other, and gives the pairing's key. Nothing else is taken from the socket before this. */
export async function authenticate(socket: Socket, instanceId: string, credential: Credential): Promise<string> {
  const deadline = setTimeout(() => socket.close(), AUTHENTICATION_MS);
  try {
    const pairing = "code" in credential;
    const macKey = await (pairing ? pairingMacKey(credential.code) : sessionMacKey(credential.key));
    const prefix = pairing ? "pair-" : "";

    const challenge = await expect<{ nonceD: string }>(socket, "$session.authenticate");
    const { nonceD } = challenge.params;
    if (!/^[0-9a-f]{64}$/.test(nonceD)) throw new Error("The challenge is malformed");
    const nonceE = randomHex(32);
    const hmac = await sign(macKey, `${prefix}ext${instanceId}${nonceD}${nonceE}`);
    const result = { mode: pairing ? "pairing" : "session", nonceE, hmac, peer: { kind: "browser", instanceId } };
    socket.send({ jsonrpc: "2.0", id: challenge.id, result });

    const { params: proof } = await expect<{ hmac: string; key: WrappedKey }>(socket, "$session.authenticated");
    if (!(await verify(macKey, `${prefix}daemon${instanceId}${nonceE}${nonceD}`, proof.hmac))) {
      throw new Error("The other side does not hold the key");
    }
    await expect(socket, "$session.hello");
    return pairing ? await unwrapKey(credential.code, proof.key) : credential.key;
  } finally {
    clearTimeout(deadline);
  }
}

/** Says what this browser is and can do, and waits to be accepted: for an offer, until the person clicks Pair. */
export async function introduce(
  socket: Socket,
  facts: Abilities & { digest?: string; offered: boolean },
): Promise<void> {
  const headless = navigator.userAgent.includes("Headless");
  const params = { schemaVersion: "1.0.0", peer: await describeBrowser(), headless, ...facts };
  socket.send({ jsonrpc: "2.0", id: "capabilities", method: "$session.capabilities", params });
  const { error } = await socket.read<Frame<never>>();
  if (error) throw new Declined(error.message);
}

async function expect<Params>(socket: Socket, method: string): Promise<Frame<Params>> {
  const frame = await socket.read<Frame<Params>>();
  if (frame.method !== method) throw new Error(`Expected ${method}`);
  return frame;
}

type Brand = { brand: string; version: string };
declare const navigator: Navigator & {
  userAgentData: { getHighEntropyValues(hints: string[]): Promise<{ fullVersionList: Brand[] }> };
};

async function describeBrowser(): Promise<{ product: string; productVersion: string; extensionVersion?: string }> {
  const { fullVersionList } = await navigator.userAgentData.getHighEntropyValues(["fullVersionList"]);
  // The list holds Chromium, the browser's own brand if it has one, and a decoy such as "Not/A)Brand".
  const brands = fullVersionList.filter(({ brand }) => !/not.a.brand/i.test(brand));
  const { brand = "Chromium", version = "" } = brands.find(({ brand }) => brand !== "Chromium") ?? brands[0] ?? {};
  return {
    product: brand.replace(/^(Google |Microsoft |Headless)/, ""),
    productVersion: version,
    extensionVersion: chrome.runtime.getManifest().version_name,
  };
}
