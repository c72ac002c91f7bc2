/** Limits the memory that all requests hold together, while they wait in a queue or for a slow client. */

import { HttpError } from '../http-error.js';

/** A request this small is always admitted. The limit on connections bounds their total. */
const SMALL_BYTES = 64 * 1024;

export class MemoryQuota {
  private bytes = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly what: string,
  ) {}

  /** The bytes count against the limit until `work` has ended. */
  async hold<T>(bytes: number, work: () => T | Promise<T>): Promise<T> {
    if (bytes <= SMALL_BYTES) return work();
    if (this.bytes > 0 && this.bytes + bytes > this.maxBytes)
      throw new HttpError(503, `The server has too many large ${this.what} in hand.`, 'Try again shortly.');
    this.bytes += bytes;
    try {
      return await work();
    } finally {
      this.bytes -= bytes;
    }
  }
}
