import { until } from "../../support/stack.mjs";

export const DIALOG = "sctl request";

/** The access keys of the dialog's controls. */
export const keys = { deny: "alt+d", readOnly: "alt+r", allow: "alt+a", always: "alt+w", everySite: "alt+e" };

/** Waits for the approval dialog. */
export async function findDialog(desktop) {
  const id = await desktop.window(DIALOG);
  const isOpen = async () => (await desktop.windows(DIALOG)).includes(id);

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
    /** Clicks the last button, which is the widest grant. */
    async clickAllow() {
      const [, width, height] = /Geometry: (\d+)x(\d+)/.exec(await desktop.xdotool("getwindowgeometry", id));
      await repeat(() => desktop.xdotool("mousemove", "--window", id, width - 50, height - 30, "click", 1));
    },
  };
}
