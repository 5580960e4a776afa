import { backend } from "../../backend.ts";
import type { AuditQuery, AuditRow } from "../../bindings.ts";
import { attempt } from "../../session.svelte.ts";

const PAGE = 200;

/** The newest rows that match a filter, extended page by page as the person scrolls. */
export class Log {
  /** Undefined until the first page has come. */
  rows = $state.raw<AuditRow[]>();
  /** No older row matches. */
  complete = $state(false);

  #filter: AuditQuery = {};
  #wanted: "newest" | "older" | undefined;
  #busy = false;

  /** Replaces the rows with the newest page. */
  showNewest(filter: AuditQuery): void {
    this.#filter = filter;
    this.#wanted = "newest";
    this.#load();
  }

  showOlder(): void {
    if (this.complete || this.#busy) return;
    this.#wanted = "older";
    this.#load();
  }

  // One query runs at a time, so fast typing or a flood of calls costs one more query, not a queue of them.
  async #load(): Promise<void> {
    if (this.#busy) return;
    this.#busy = true;
    while (this.#wanted) {
      const filter = this.#filter;
      const kept = this.#wanted === "older" ? (this.rows ?? []) : [];
      this.#wanted = undefined;
      const page = await attempt(backend.audit({ ...filter, before: kept.at(-1)?.id, limit: PAGE }));
      if (filter !== this.#filter) continue;
      this.complete = !page || page.length < PAGE;
      this.rows = kept.concat(page ?? []);
    }
    this.#busy = false;
  }
}
