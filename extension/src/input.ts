// Readers of what the person types. Each gives undefined for text that cannot be right.

/** A pairing code in its canonical form: 8 Crockford base32 characters. */
export function parseCode(typed: string): string | undefined {
  const code = typed
    .replace(/[^A-Za-z0-9]/g, "")
    .toUpperCase()
    .replace(/O/g, "0")
    .replace(/[IL]/g, "1");
  return code.length === 8 ? code : undefined;
}

/** `host:port`, where the host is `localhost` or an IP address: the daemon answers to no other name. */
export function parseAddress(typed: string): string | undefined {
  const address = typed.trim().toLowerCase();
  const shaped = /^(localhost|\d+(\.\d+){3}|\[[\da-f:.]+\]):[1-9]\d*$/.test(address);
  return shaped && URL.canParse(`ws://${address}`) ? address : undefined;
}
