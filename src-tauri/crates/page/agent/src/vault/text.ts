import { pause } from "../act/clock.ts";
import { visibleText } from "../act/wait.ts";

/** What a wait for text looks at, for the daemon to redact and then to match. */
export async function textToMatch(after: number): Promise<{ text: string; title: string; parsed: boolean }> {
  await pause(after);
  return { text: visibleText().toWellFormed(), title: document.title, parsed: document.readyState !== "loading" };
}
