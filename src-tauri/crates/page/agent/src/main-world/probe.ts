// Runs in the page's own world, where timers and requests can be seen as they are made. It touches nothing until the
// agent switches it on for the length of an action. A page can fool it, so what it tells only decides how long to wait.

export type Report =
  "timeout" | "interval" | "frame" | "message" | "sent" | "request" | "ran" | "cleared" | "traversal";

// biome-ignore lint/suspicious/noExplicitAny: it stands for whichever built-in is wrapped
type Builtin = (...args: any[]) => any;
type Hook = (run: (args: unknown[]) => unknown, args: unknown[], self: unknown) => unknown;

declare function provide(exported: typeof install): void;
provide(install);

function install(channel: string): void {
  const { apply, defineProperty } = Reflect;
  const { addEventListener, dispatchEvent } = EventTarget.prototype;
  const { CustomEvent, Promise: NativePromise, Proxy: NativeProxy } = window;
  const { then } = NativePromise.prototype;
  let restore: (() => void) | undefined;
  let serial = 0;

  function tell(report: Report, key = "", delay = 0): void {
    if (!restore) return;
    const detail = `${report} ${key} ${delay} ${window.event?.type ?? ""}`;
    apply(dispatchEvent, window, [new CustomEvent(`${channel}:report`, { detail })]);
  }

  const schedules =
    (report: Report, family: string): Hook =>
    (run, args) => {
      const callback = args[0];
      if (typeof callback !== "function") return run(args);
      args[0] = function (this: unknown, ...given: unknown[]) {
        tell("ran", `${family}${id}`);
        return apply(callback, this, given);
      };
      const id = run(args);
      tell(report, `${family}${id}`, typeof args[1] === "object" ? 0 : +(args[1] as number) || 0);
      return id;
    };

  const clears =
    (family: string): Hook =>
    (run, args) => {
      if (typeof args[0] === "number") tell("cleared", `${family}${args[0]}`);
      return run(args);
    };

  const tells =
    (report: Report): Hook =>
    (run, args) => {
      const result = run(args);
      tell(report);
      return result;
    };

  const promises: Hook = (run, args) => {
    const key = `p${++serial}`;
    let settled = false;
    const end = (value: unknown) => {
      settled = true;
      tell("ran", key);
      return value;
    };
    const rethrow = (error: unknown) => {
      throw end(error);
    };
    const result = apply(then, run(args), [end, rethrow]) as object;
    // `await` and `then` both read this. An answer that nobody looks at, as with analytics, leads to nothing.
    const get = () => {
      if (!settled) tell("request", key);
      return NativePromise;
    };
    defineProperty(result, "constructor", { configurable: true, get });
    return result;
  };

  const fetches: Hook = (run, args, self) => {
    tell("sent");
    return promises(run, args, self);
  };

  const sends: Hook = (run, args, request) => {
    const key = `x${++serial}`;
    tell("sent");
    tell("request", key);
    apply(addEventListener, request, ["loadend", () => tell("ran", key), { once: true }]);
    return run(args);
  };

  function wrap(owner: object | undefined, hook: Hook, ...names: string[]): void {
    const holder = owner as Record<string, Builtin> | undefined;
    for (let index = 0; holder && index < names.length; index++) {
      const name = names[index] as string;
      const original = holder[name];
      if (typeof original !== "function") continue;
      const wrapper = new NativeProxy(original, {
        apply: (_, self, args) =>
          restore ? hook((args) => apply(original, self, args), args, self) : apply(original, self, args),
      });
      const restoreOthers = restore;
      restore = () => {
        // The page may have put a wrapper of its own around ours.
        if (holder[name] === wrapper) holder[name] = original;
        restoreOthers?.();
      };
      Reflect.set(holder, name, wrapper);
    }
  }

  function switchOff(): void {
    restore?.();
    restore = undefined;
  }

  function switchOn(): void {
    switchOff();
    wrap(window, schedules("timeout", "t"), "setTimeout");
    wrap(window, schedules("interval", "t"), "setInterval");
    wrap(window, schedules("frame", "f"), "requestAnimationFrame");
    wrap(window, clears("t"), "clearTimeout", "clearInterval");
    wrap(window, clears("f"), "cancelAnimationFrame");
    wrap(window, fetches, "fetch");
    wrap(window.XMLHttpRequest?.prototype, sends, "send");
    wrap(window.Response?.prototype, promises, "json", "text", "arrayBuffer", "blob");
    wrap(window.ReadableStreamDefaultReader?.prototype, promises, "read");
    wrap(window.MessagePort?.prototype, tells("message"), "postMessage");
    wrap(window.History?.prototype, tells("traversal"), "back", "forward", "go");
  }

  apply(addEventListener, window, [`${channel}:on`, switchOn]);
  apply(addEventListener, window, [`${channel}:off`, switchOff]);
}
