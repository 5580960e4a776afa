import { until } from "../../support/stack.mjs";

export const DIALOG = "sctl request";

/** The access keys of the dialog's controls. */
export const keys = { deny: "alt+d", readOnly: "alt+r", allow: "alt+a", always: "alt+w", everySite: "alt+e" };

/** Waits for a native dialog, by default the one for approvals. */
export async function findDialog(desktop, title = DIALOG) {
  const id = await desktop.window(title);
  const isOpen = async () => (await desktop.windows(title)).includes(id);

  /** Repeats an input until the dialog closes, because its granting buttons start dead. */
  const repeat = (input) =>
    until(
      async () => {
        if (!(await isOpen())) return true;
        await input();
        return false;
      },
      { what: "the dialog to take an answer" },
    );

  return {
    id,
    isOpen,
    press: (...sequence) => desktop.press(id, ...sequence),
    answer: (key) => repeat(() => desktop.press(id, key)),
    /** Waits for the last button's label to turn from grey to black. */
    armed: () =>
      until(async () => {
        const label = ["-gravity", "SouthEast", "-crop", "80x20+20+20", "-colorspace", "gray"];
        return (
          (await desktop.exec("convert", `x:${id}`, ...label, "-format", "%[fx:minima<0.4&&mean>0.6]", "info:")) === "1"
        );
      }),
    /** Clicks the last button, which is the widest grant. */
    async clickAllow() {
      const [, width, height] = /Geometry: (\d+)x(\d+)/.exec(await desktop.xdotool("getwindowgeometry", id));
      await repeat(() => desktop.xdotool("mousemove", "--window", id, width - 50, height - 30, "click", 1));
    },
  };
}
