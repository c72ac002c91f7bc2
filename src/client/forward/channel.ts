/**
 * The requests that Splunk has taken and not yet acknowledged. It numbers those of a channel from 0, and starts from 0
 * again when it restarts.
 *
 * Invariant: an id that may have been given out twice is not asked about, since the answer could be for other events.
 * Its request is sent again.
 */

import { randomUUID } from 'node:crypto';
import type { Request } from './parcels.js';

const ACK_MILLISECONDS = 300_000;

export class Channel {
  readonly name = randomUUID();
  /** Oldest first. */
  readonly waiting = new Map<Request, { readonly id: number; readonly since: number }>();
  private lastId = -1;
  /** Of the requests since the last id, how many may have been given one that never arrived. */
  private unanswered = 0;

  /** Returns whether earlier requests must be sent again, because the ids have started again. */
  add(request: Request, id: number): boolean {
    // Splunk also forgets a channel that has been idle, which costs nothing.
    const hasRestarted = id <= this.lastId && this.waiting.size > 0;
    if (hasRestarted) this.waiting.clear();
    this.waiting.set(request, { id, since: performance.now() });
    this.lastId = id;
    this.unanswered = 0;
    return hasRestarted;
  }

  /** A restarted Splunk would have given one of its first ids to that request. */
  noteUnanswered(): void {
    this.unanswered++;
    for (const [request, { id }] of this.waiting) if (id < this.unanswered) this.waiting.delete(request);
  }

  /** Stops waiting for those that are overdue, and returns whether there were any. */
  dropOverdue(): boolean {
    const { size } = this.waiting;
    for (const [request, { since }] of this.waiting)
      if (performance.now() - since > ACK_MILLISECONDS) this.waiting.delete(request);
    return this.waiting.size < size;
  }
}
