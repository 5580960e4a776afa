import idle from "../../icons/tray/idle.svg";
import noBrowser from "../../icons/tray/no-browser.svg";
import paused from "../../icons/tray/paused.svg";
import waiting from "../../icons/tray/waiting.svg";
import working from "../../icons/tray/working.svg";
import type { Status } from "./bindings.ts";

/** The window shows each state with the tray's own icon. */
export const statuses: Record<Status, { label: string; icon: string }> = {
  idle: { label: "Ready", icon: idle },
  working: { label: "Agent working", icon: working },
  waiting: { label: "Waiting for you", icon: waiting },
  paused: { label: "Paused", icon: paused },
  noBrowser: { label: "No browser", icon: noBrowser },
};
