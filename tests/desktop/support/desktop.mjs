// A desktop of its own: display, session bus, window manager, tray, notification daemon and keychain.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { launch, run, startDisplay, temporaryDirectory, until } from "../../support/stack.mjs";

export const TRAY_SIZE = 32;

// With no service directories, the bus starts none of the machine's portals or keychains.
const busConfiguration = (socket) => `<busconfig>
  <type>session</type>
  <listen>unix:path=${socket}</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`;

export async function startDesktop({ tray = true } = {}) {
  const display = await startDisplay({ width: 1280, height: 860 });
  const runtime = temporaryDirectory("run");
  // The space is there to break careless quoting.
  const home = join(temporaryDirectory("desktop"), "my home");
  mkdirSync(home);
  const env = {
    DISPLAY: display.name,
    HOME: home,
    XDG_RUNTIME_DIR: runtime,
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(runtime, "bus")}`,
    LANG: "C.UTF-8",
    NO_AT_BRIDGE: "1",
  };
  const parts = [];
  const start = (command, args, stdio) => parts[parts.push(launch(command, args, { env, stdio })) - 1];

  /** The output of a program that must succeed. */
  async function exec(command, ...args) {
    const { status, stdout, stderr } = await run(command, args.map(String), { env });
    if (status !== 0) throw new Error(`${command} ${args.join(" ")} exited with ${status}: ${stderr}`);
    return stdout.trim();
  }
  const xdotool = (...args) => exec("xdotool", ...args);
  const dbus = (name, path, method, ...args) =>
    exec("gdbus", "call", "--session", "--dest", name, "--object-path", path, "--method", method, "--", ...args);
  const onBus = (name) => until(() => exec("gdbus", "wait", "--session", "--timeout", 20, name).then(() => true));

  /** The IDs of the visible windows with this title. */
  async function windows(title) {
    const { stdout, stderr } = await run("xdotool", ["search", "--onlyvisible", "--name", `^${title}$`], { env });
    // The search fails if a window vanishes under it.
    return stderr.includes("BadWindow") ? windows(title) : stdout.split("\n").filter(Boolean);
  }

  writeFileSync(join(runtime, "bus.conf"), busConfiguration(join(runtime, "bus")));
  start("dbus-daemon", ["--nofork", `--config-file=${join(runtime, "bus.conf")}`]);
  start("openbox", []);
  await Promise.all([until(() => xdotool("get_desktop"), { what: "openbox" }), onBus("org.freedesktop.DBus")]);
  start("dunst", []);
  const startKeychain = () => {
    const keychain = start("gnome-keyring-daemon", ["--foreground", "--unlock", "--components=secrets"], "pipe");
    keychain.child.stdin.end("test");
    return keychain;
  };
  const keychain = startKeychain();
  if (tray) {
    const size = ["--widthtype", "pixel", "--width", `${TRAY_SIZE}`, "--height", `${TRAY_SIZE}`];
    start("trayer", ["--edge", "top", "--align", "left", ...size]);
    await until(async () => (await windows("panel")).length, { what: "trayer" });
  }
  await Promise.all([onBus("org.freedesktop.Notifications"), onBus("org.freedesktop.secrets")]);

  return {
    env,
    home,
    keychain,
    startKeychain,
    exec,
    xdotool,
    dbus,
    windows,
    window: (title) => until(async () => (await windows(title))[0], { what: `a window named ${title}` }),
    noWindow: (title) => until(async () => (await windows(title)).length === 0, { what: `${title} to close` }),
    /** Presses keys in a window, as the keyboard would. */
    press: (id, ...keys) => xdotool("windowactivate", "--sync", id, "key", ...keys),
    clipboard: () => exec("xclip", "-selection", "clipboard", "-out"),
    notifications: async () => Number(await exec("dunstctl", "count", "displayed")),
    async stop() {
      for (const part of parts.reverse()) await part.stop();
      await display.stop();
    },
  };
}
