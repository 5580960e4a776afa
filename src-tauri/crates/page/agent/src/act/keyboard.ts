import { focusedElement } from "../read/shadows.ts";
import { idOf } from "../refs.ts";
import { Action, labelOf } from "./action.ts";
import { untilDrawn } from "./drawn.ts";
import { isFrame } from "./geometry.ts";

interface Focus {
  label: string;
  /** The focus lies in this `<iframe>`. Nothing has begun here. */
  frame?: number;
}

export const KEY_CAUSES = ["keydown", "keyup", "beforeinput", "input"];

/** Tells where keys would go. Unless that is another frame, it begins an action that counts them. */
export async function aimKeys(): Promise<Focus> {
  await untilDrawn();
  const element = focusedElement();
  if (element && isFrame(element)) return { label: "", frame: idOf(element) };
  const target = element && element !== document.body ? element : undefined;
  const action = new Action({ target, causes: KEY_CAUSES });
  let held = false;
  action.guard(["keydown", "keyup", "beforeinput"], ({ type }) => {
    if (type === "keydown" || (type === "beforeinput" && !held)) action.typed++;
    if (type !== "beforeinput") held = type === "keydown";
  });
  action.guard(["blur"], (event) => {
    action.blurred ||= event.target === window;
  });
  return { label: target ? labelOf(target) : "the page" };
}
