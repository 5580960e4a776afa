// Replays the actions that the server has put in the page. Their text is only ever set as text.

import { meetHost } from "./host.ts";

interface Action {
  action: string;
  uid: string;
  box?: { x: number; y: number; width: number; height: number };
  timestamp: number;
}

const STEP_MS = 600;
const EFFECTS: Record<string, string> = { click: "ripple", hover: "pulse" };

const byId = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;
const actions: Action[] = JSON.parse(byId("actions").textContent ?? "[]");
const scrubber = byId<HTMLInputElement>("scrubber");
const [play, pause] = [byId<HTMLButtonElement>("play"), byId<HTMLButtonElement>("pause")];
/** The stage stands for a viewport, which is at least wide enough for every target. */
const stageWidth = Math.max(1280, ...actions.map(({ box }) => (box ? middle(box).x + 40 : 0)));
const stageHeight = Math.max(800, ...actions.map(({ box }) => (box ? middle(box).y + 40 : 0)));
const rows = actions.map(rowOf);
let timer: number | undefined;

function middle(box: NonNullable<Action["box"]>): { x: number; y: number } {
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

function rowOf({ action, uid, timestamp }: Action, index: number): HTMLButtonElement {
  const part = (tag: string, textContent: string) => Object.assign(document.createElement(tag), { textContent });
  const row = document.createElement("button");
  row.append(part("b", action), part("bdi", uid), part("time", new Date(timestamp).toLocaleTimeString()));
  row.title = uid;
  row.onclick = () => seek(index);
  return row;
}

function place(element: HTMLElement, { x, y }: { x: number; y: number }): void {
  element.style.left = `${(100 * x) / stageWidth}%`;
  element.style.top = `${(100 * y) / stageHeight}%`;
}

/** Starts the element's animation anew. */
function animate(element: HTMLElement, name: string): void {
  element.className = "";
  element.getBoundingClientRect();
  element.className = name;
}

function show(index: number): void {
  const { action, uid, box } = actions[index] as Action;
  const sofar = actions.slice(0, index + 1).reverse();
  scrubber.value = String(index);
  byId("position").textContent = `${index + 1} of ${actions.length}`;
  byId("address").textContent = sofar.find((earlier) => earlier.action === "navigate")?.uid ?? "";
  rows.forEach((row, at) => {
    row.ariaCurrent = at === index ? "step" : null;
  });
  const [timeline, row] = [byId("timeline"), rows[index] as HTMLElement];
  timeline.scrollTop = row.offsetTop - timeline.clientHeight / 2;

  const [target, key] = [byId("target"), byId("key")];
  const pointed = sofar.find((earlier) => earlier.box)?.box;
  const point = pointed ? middle(pointed) : { x: stageWidth / 2, y: stageHeight / 2 };
  place(byId("cursor"), point);
  place(byId("effect"), point);
  target.hidden = !box;
  if (box) {
    place(target, box);
    target.style.width = `${(100 * box.width) / stageWidth}%`;
    target.style.height = `${(100 * box.height) / stageHeight}%`;
  }
  key.hidden = action !== "press";
  key.textContent = key.hidden ? "" : uid;
  animate(byId("effect"), EFFECTS[action] ?? "");
  animate(byId("stage"), action === "navigate" ? "fade" : "");
}

function setPlaying(playing: boolean): void {
  const hadFocus = document.activeElement === (playing ? play : pause);
  clearInterval(timer);
  if (playing) timer = setInterval(advance, STEP_MS);
  [play.disabled, pause.disabled] = [playing, !playing];
  if (hadFocus) (playing ? pause : play).focus();
}

function advance(): void {
  const next = scrubber.valueAsNumber + 1;
  if (next < actions.length) show(next);
  else setPlaying(false);
}

function seek(index: number): void {
  setPlaying(false);
  show(index);
}

byId(actions.length > 0 ? "player" : "empty").hidden = false;
if (actions.length > 0) {
  for (const row of rows) byId("timeline").appendChild(document.createElement("li")).append(row);
  scrubber.max = String(actions.length - 1);
  scrubber.oninput = () => seek(scrubber.valueAsNumber);
  pause.onclick = () => setPlaying(false);
  play.onclick = () => {
    show(scrubber.value === scrubber.max ? 0 : scrubber.valueAsNumber);
    setPlaying(true);
  };
  show(0);
}
meetHost();
