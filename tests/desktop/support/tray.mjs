import { join } from "node:path";
import { repository, until } from "../../support/stack.mjs";
import { TRAY_SIZE } from "./desktop.mjs";

const MENU_PATH = "/org/ayatana/NotificationItem/tray_icon_tray_app_sctl/Menu";
const STATES = ["idle", "working", "waiting", "paused", "no-browser"];

/** The app's icon in the desktop's tray. */
export function findTray(desktop) {
  /** The menu as the app publishes it for panels: `{ label, enabled, ticked }`, without separators. */
  async function items() {
    const names = await desktop.dbus("org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames");
    const layout = await Promise.any(
      names
        .match(/:\d+\.\d+/g)
        .map((name) => desktop.dbus(name, MENU_PATH, "com.canonical.dbusmenu.GetLayout", 0, 1, "[]")),
    );
    const entries = layout.split("<(").slice(1);
    return entries
      .filter((entry) => !entry.includes("<'separator'>"))
      .map((entry) => ({
        label: /'label': <(['"])(.*?)\1>/.exec(entry)?.[2],
        enabled: !entry.includes("'enabled': <false>"),
        ticked: entry.includes("'toggle-state': <1>"),
      }));
  }

  /** Which of our icons is nearest to the pixels in the tray. */
  async function icon() {
    const small = ["-background", "white", "-flatten", "-resize", "8x8!", "-depth", 8, "-compress", "none", "ppm:-"];
    const pixels = async (...source) => (await desktop.exec("convert", ...source, ...small)).split(/\s+/).slice(4);
    const shown = await pixels(`x:root[${TRAY_SIZE}x${TRAY_SIZE}+0+0]`, "+repage");
    const distances = [];
    for (const state of STATES) {
      const drawn = await pixels(join(repository, `icons/tray/${state}.png`));
      distances.push(drawn.reduce((sum, value, index) => sum + (value - shown[index]) ** 2, 0));
    }
    return STATES[distances.indexOf(Math.min(...distances))];
  }

  const item = (label) =>
    until(async () => (await items()).find((found) => found.label === label), { what: `${label} in the tray menu` });

  async function open() {
    await desktop.xdotool("mousemove", TRAY_SIZE / 2, TRAY_SIZE / 2, "click", 1);
    // The menu is the only window of the app that the window manager has not framed.
    await until(async () => (await desktop.windows("sctl-app")).length > 1, { what: "the tray menu" });
  }

  return {
    items,
    item,
    open,
    shows: (state) => until(async () => (await icon()) === state, { what: `the ${state} icon` }),
    /** Opens the menu with the mouse and picks an item with the keyboard. */
    async choose(label) {
      await item(label);
      const place = (await items()).filter((found) => found.enabled).findIndex((found) => found.label === label);
      await open();
      await desktop.xdotool("key", "Home", ...Array(place).fill("Down"), "Return");
    },
  };
}
