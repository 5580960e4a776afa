// What every page shares: the daemon's state, the current page, and the notice and question on screen.
import { backend, messageOf } from "./backend.ts";
import type { Action, AppState, Page } from "./bindings.ts";
import { sentence } from "./format.ts";

export interface Notice {
  text: string;
  failed: boolean;
}

export interface Question {
  title: string;
  body: string;
  /** The label of the button that goes ahead. */
  verb: string;
}

class Session {
  state = $state.raw<AppState>();
  page = $state<Page>("activity");
  /** Counts the changes of the audit log. */
  activity = $state(0);
  notice = $state.raw<Notice>();
  question = $state.raw<Question & { settle: (agreed: boolean) => void }>();
}

export const session = new Session();

export function connect(): void {
  attempt(
    backend.subscribe((update) => {
      if (update.kind === "state") session.state = update.state;
      else if (update.kind === "goTo") session.page = update.page;
      else session.activity += 1;
    }),
  );
}

export function announce(text: string): void {
  session.notice = { text, failed: false };
}

/** The result of some work, or undefined once the person has been shown why it failed. */
export async function attempt<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (failure) {
    session.notice = { text: sentence(messageOf(failure)), failed: true };
    return undefined;
  }
}

/** Tells whether the action was carried out. With a question, it asks first. */
export async function perform(action: Action, question?: Question): Promise<boolean> {
  if (question && !(await confirm(question))) return false;
  if (session.notice?.failed) session.notice = undefined;
  return (await attempt(backend.perform(action).then(() => true))) ?? false;
}

export async function confirm(question: Question): Promise<boolean> {
  const agreed = await new Promise<boolean>((settle) => {
    session.question = { ...question, settle };
  });
  session.question = undefined;
  return agreed;
}
