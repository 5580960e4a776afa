// Goes around the function that makes an action ready, so that what flows add to it costs no round trip.

import { isUnmet, later, poll, type Unmet } from "../act/clock.ts";
import { isField } from "../act/fill.ts";
import { areasInView, belongsTo, bringIntoView, elementAt, pointIn, scrollTo, tagOf } from "../act/geometry.ts";
import { setWatching, watchedPage } from "../read/changes.ts";
import { boxOf } from "../read/dom.ts";
import { grouped } from "../read/groups.ts";
import { outlineHolds } from "../read/outline.ts";
import { encode, type Fact } from "../read/records.ts";
import { isCalledPassword, isSecret } from "../read/secrets.ts";
import { focusedElement, isInside, lineage } from "../read/shadows.ts";
import { idOf } from "../refs.ts";
import { find, type Target } from "../target.ts";
import { type Cue, glideTo, show } from "./hud.ts";

interface Wishes {
  /** The target was bound against the last outline, which may no longer hold. */
  recheck: boolean;
  /** Nobody will ask what changed. */
  brief: boolean;
  /** The action uses no pointer, but must not reach under a modal either. */
  uncovered: boolean;
  /** The action may later be saved as a step. */
  traced: boolean;
  cue?: Cue;
}

/** What it takes to give the target a label. */
interface Scene {
  facts: string;
  element: number;
  /** The facts are of a part of the document. */
  partial: boolean;
}

interface Attended {
  /** Absent if the outline no longer holds. */
  result?: object;
  /** The page has had a turn since the call began, and may have given the target another meaning. */
  waited?: boolean;
  secret?: boolean;
  /** Where keys will go in the focused field's text, unless that is at its end. */
  caret?: "overAll" | "inside";
  scene?: Scene;
  /** The target's number and box, for the replay. */
  spot?: [number, Record<string, number>];
}

const LANDMARKS_BEFORE = 20;

type Prepare = (...args: unknown[]) => Promise<object>;

/** Calls `name` with `args`: none for keys, else a target first and the patience last. */
export async function attend(
  this: Record<string, Prepare>,
  { recheck, brief, uncovered, traced, cue }: Wishes,
  name: string,
  args: unknown[],
): Promise<Attended> {
  const target = () => (args.length === 0 ? focusedElement() : find(args[0] as Target));
  if (recheck && !outlineHolds()) return {};
  let waited = false;
  later(() => {
    waited = true;
  });
  if (cue?.paced && args.length > 0) await glideTo(target());
  const cover = uncovered ? await poll(args.at(-1) as number, () => coverOf(target()) ?? {}) : {};
  if (isUnmet(cover)) return { result: cover };

  setWatching(!brief);
  const result = await this[name]?.(...args).finally(() => setWatching(true));
  if (!result || isUnmet(result)) return { result };
  const element = target();
  if (cue) show(cue, args.length > 0 ? element : null);
  if (!element || !traced) return { result, waited };
  return {
    result,
    waited,
    spot: spotOf(element),
    secret: isSecret(element) || isCalledPassword(element),
    caret: args.length === 0 ? caretIn(element) : undefined,
    scene: brief ? undefined : sceneOf(element),
  };
}

function caretIn(field: Element): Attended["caret"] {
  if (!isField(field) || field.value === "") return undefined;
  const { length } = field.value;
  // Email and number fields do not tell where their selection is.
  const start = field.selectionStart ?? length - String(getSelection()).length;
  if (start === length) return undefined;
  return start === 0 && (field.selectionEnd ?? length) === length ? "overAll" : "inside";
}

function spotOf(element: Element): Attended["spot"] {
  const { x, y, width, height } = boxOf(element);
  return [idOf(element), { x: x | 0, y: y | 0, width: width | 0, height: height | 0 }];
}

/** Only what is fixed in the viewport counts: a field is often under its own placeholder or icon. */
function coverOf(element: Element | null): Unmet | undefined {
  if (!element) return undefined;
  const cover = () => {
    const [area] = areasInView(element);
    const hit = area && elementAt(pointIn(area));
    if (!hit || belongsTo(hit, element)) return undefined;
    return lineage(hit).find((step) => getComputedStyle(step).position === "fixed" && !isInside(element, step));
  };
  bringIntoView(element);
  let found = cover();
  // Another part of the viewport may be clear of a bar.
  for (const block of ["center", "start", "end"] as const) {
    if (!found) return undefined;
    scrollTo(element, block);
    found = cover();
  }
  return found && { unmet: `the element is obscured by ${tagOf(found)}` };
}

/** The action has walked the page already. Most targets have a name of their own, and need nothing else of it. */
function sceneOf(target: Element): Scene | undefined {
  const page = watchedPage();
  if (!page) return undefined;
  const { facts, spans, partial } = page;
  const factOf = (element: Element) => facts.find((node) => node.element === element && node.actionable);
  const own: Fact | undefined = lineage(target).map(factOf).find(Boolean);
  if (!own?.element) return undefined;
  const name = own.name.toLowerCase();
  const alone = name && !facts.some((node) => node !== own && node.actionable && node.name.toLowerCase() === name);
  // What was not walked may hold a namesake, and then something before the target tells them apart.
  const end = facts.indexOf(own) + 1;
  const enough = facts.slice(Math.max(0, end - (partial ? LANDMARKS_BEFORE : 1)), end);
  return { facts: encode(alone ? enough : grouped(facts, spans)), element: idOf(own.element), partial };
}
