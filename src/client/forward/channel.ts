/**
 * Tracks the requests that Splunk has accepted but not yet acknowledged. Splunk gives each request on a channel an
 * acknowledgement id, counting from 0, and counts from 0 again after a restart.
 *
 * Invariant: an id that may have been issued twice is never polled, because the answer could be about other events. Its
 * request is sent again instead.
 */

import { randomUUID } from 'node:crypto';
import type { Request } from './batch-files.js';

const ACK_MILLISECONDS = 300_000;

export class Channel {
  readonly name = randomUUID();
  /** The requests that await acknowledgement, oldest first. */
  readonly waiting = new Map<Request, { readonly id: number; readonly since: number }>();
  private lastId = -1;
  /** How many requests since the last id got no reply. Each of them may have been issued an id. */
  private unanswered = 0;

  /** Records a request's id. Returns true if the ids have restarted, so that earlier requests must be sent again. */
  add(request: Request, id: number): boolean {
    // Splunk also forgets an idle channel. That is harmless, because nothing is waiting then.
    const hasRestarted = id <= this.lastId && this.waiting.size > 0;
    if (hasRestarted) this.waiting.clear();
    this.waiting.set(request, { id, since: performance.now() });
    this.lastId = id;
    this.unanswered = 0;
    return hasRestarted;
  }

  /** Records a request with no reply. A restarted Splunk may have reissued a low id to it, so those are dropped. */
  noteUnanswered(): void {
    this.unanswered++;
    for (const [request, { id }] of this.waiting) if (id < this.unanswered) this.waiting.delete(request);
  }

  /** Stops waiting for overdue acknowledgements, and returns whether there were any. */
  dropOverdue(): boolean {
    const { size } = this.waiting;
    for (const [request, { since }] of this.waiting)
      if (performance.now() - since > ACK_MILLISECONDS) this.waiting.delete(request);
    return this.waiting.size < size;
  }
}
