// ScriptCat's half of the handshake. vectors.test.mjs holds it to what the real extension did.
import { createDecipheriv, createHash, createHmac, hkdfSync } from "node:crypto";

const PREFIX = "scriptcat-rpc-v1/";

export const normalise = (code) =>
  code
    .replace(/[^a-z0-9]/gi, "")
    .toUpperCase()
    .replace(/[OIL]/g, (letter) => (letter === "O" ? "0" : "1"));

/** `purpose` is "mac" or "enc". */
export const derive = (code, purpose) =>
  Buffer.from(hkdfSync("sha256", normalise(code), `${PREFIX}pair-salt`, `${PREFIX}pair-${purpose}`, 32));

/** What `side`, "ext" or "daemon", signs. */
export function macInput(side, { mode, instanceId = "", nonceD, nonceE }) {
  const label = `${instanceId && "instance-"}${mode === "pairing" ? "pair-" : ""}${side}`;
  return PREFIX + label + instanceId + (side === "ext" ? nonceD + nonceE : nonceE + nonceD);
}

export const mac = (key, side, handshake) => createHmac("sha256", key).update(macInput(side, handshake)).digest("hex");

export function unwrap(key, { iv, ciphertext }) {
  const sealed = Buffer.from(ciphertext, "base64");
  const decipher = createDecipheriv("aes-256-gcm", key, Buffer.from(iv, "base64")).setAuthTag(sealed.subarray(32));
  return Buffer.concat([decipher.update(sealed.subarray(0, 32)), decipher.final()]);
}

export const sha256 = (text) => createHash("sha256").update(text).digest("hex");
