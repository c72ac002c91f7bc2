/** Bounds the results that all replies together keep in memory, however many clients are slow to read them. */

import { MAX_BYTES_OF_ALL_REPLIES } from '../limits.js';
import { Refusal } from '../refusal.js';

/** A reply this small is always let through. The limit on connections bounds those. */
const SMALL_BYTES = 64 * 1024;

export class ReplyMemory {
  private bytes = 0;

  /** The bytes count against the limit until `send` has ended. */
  async hold(bytes: number, send: () => Promise<void>): Promise<void> {
    if (bytes <= SMALL_BYTES) return send();
    if (this.bytes > 0 && this.bytes + bytes > MAX_BYTES_OF_ALL_REPLIES)
      throw new Refusal(503, 'The server is sending too many large results already.', 'Try again shortly.');
    this.bytes += bytes;
    try {
      await send();
    } finally {
      this.bytes -= bytes;
    }
  }
}
