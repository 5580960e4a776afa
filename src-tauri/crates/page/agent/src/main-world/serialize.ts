// What JSON.stringify would make of a value, as plain data. It runs in the page's own world, and so calls as few
// built-ins as it can.
// biome-ignore-all lint/suspicious/useIsArray: a page can overwrite Array.isArray

declare function provide(exported: typeof serialize): void;
provide(serialize);

/** The most nesting that the way back to the caller carries. */
const DEEPEST = 100;

function serialize(value: unknown): unknown {
  if (typeof value === "bigint") return `${value}n`;
  if (value === 0 && 1 / value < 0) return "-0";
  if (typeof value === "symbol") return `Symbol(${value.description ?? ""})`;
  try {
    const plain = typeof value === "number" && value - value !== 0 ? undefined : copy(value, [], 0);
    if (plain !== undefined) return plain;
  } catch {
    // It is cyclic, or holds what JSON cannot.
  }
  try {
    return `${value}`;
  } catch {
    return "[object Object]";
  }
}

function copy(given: unknown, path: unknown[], depth: number): unknown {
  const convertible = given as { toJSON?: () => unknown } | null;
  // Old libraries give arrays a toJSON that returns text.
  const converts = typeof given === "object" && typeof convertible?.toJSON === "function" && !(given instanceof Array);
  const boxed = given instanceof Number || given instanceof String || given instanceof Boolean;
  const value = converts ? convertible?.toJSON?.() : boxed ? given.valueOf() : given;
  if (typeof value === "number") return value - value === 0 ? value + 0 : null;
  if (typeof value === "bigint") throw value;
  if (typeof value === "function" || typeof value === "symbol") return undefined;
  if (typeof value !== "object" || value === null) return value;

  for (let level = 0; level < depth; level++) if (path[level] === value || depth > DEEPEST) throw value;
  path[depth] = value;
  if (value instanceof Array || Array.isArray?.(value)) {
    const items: unknown[] = [];
    for (let index = 0; index < value.length; index++) items[index] = copy(value[index], path, depth + 1) ?? null;
    return items;
  }
  const own: Record<string, unknown> = { __proto__: null, ...value };
  for (const key in own) {
    own[key] = copy(own[key], path, depth + 1);
    if (own[key] === undefined) delete own[key];
  }
  return own;
}

export type {};
