// The handshake's cryptography, on WebCrypto.

const DOMAIN = "sctl-browser-v1";
const HMAC = { name: "HMAC", hash: "SHA-256" };

type Bytes = Uint8Array<ArrayBuffer>;
export type WrappedKey = { ciphertext: string; iv: string };

const utf8 = (text: string): Bytes => new TextEncoder().encode(text);
const toHex = (bytes: Bytes): string => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const fromHex = (hex: string): Bytes => Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
const fromBase64 = (text: string): Bytes => Uint8Array.from(atob(text), (char) => char.charCodeAt(0));

export const randomHex = (bytes: number): string => toHex(crypto.getRandomValues(new Uint8Array(bytes)));

const macKey = (bytes: BufferSource): Promise<CryptoKey> =>
  crypto.subtle.importKey("raw", bytes, HMAC, false, ["sign", "verify"]);

export const sessionMacKey = (key: string): Promise<CryptoKey> => macKey(fromHex(key));

export const pairingMacKey = async (code: string): Promise<CryptoKey> => macKey(await derive(code, "pair-mac"));

export async function sign(key: CryptoKey, transcript: string): Promise<string> {
  return toHex(new Uint8Array(await crypto.subtle.sign(HMAC, key, utf8(`${DOMAIN}/${transcript}`))));
}

export function verify(key: CryptoKey, transcript: string, mac: string): Promise<boolean> {
  return crypto.subtle.verify(HMAC, key, fromHex(mac), utf8(`${DOMAIN}/${transcript}`));
}

/** The long-term key that the daemon sent under the pairing code, in hex. */
export async function unwrapKey(code: string, { ciphertext, iv }: WrappedKey): Promise<string> {
  const wrapping = await crypto.subtle.importKey("raw", await derive(code, "pair-enc"), "AES-GCM", false, ["decrypt"]);
  const key = await crypto.subtle.decrypt({ name: "AES-GCM", iv: fromBase64(iv) }, wrapping, fromBase64(ciphertext));
  return toHex(new Uint8Array(key));
}

async function derive(code: string, purpose: string): Promise<ArrayBuffer> {
  const secret = await crypto.subtle.importKey("raw", utf8(code), "HKDF", false, ["deriveBits"]);
  const parameters = {
    name: "HKDF",
    hash: "SHA-256",
    salt: utf8(`${DOMAIN}/pair-salt`),
    info: utf8(`${DOMAIN}/${purpose}`),
  };
  return crypto.subtle.deriveBits(parameters, secret, 256);
}
