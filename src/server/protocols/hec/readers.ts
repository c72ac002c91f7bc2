/** Reads large bodies in other threads. On the event loop, a few of them would hold up every search and small request. */

import { Semaphore } from '../../../base/async/semaphore.js';
import { ThreadPool } from '../../../base/threads/worker-pool.js';
import { INTAKE_NICENESS } from '../../limits.js';
import { type Posted, type Reading, readPosted } from './reading.js';

const THREADS = 2;
/** A smaller body is read sooner than it would reach a thread. */
const MIN_BYTES_FOR_THREAD = 32 * 1024;

export class Readers {
  private readonly threads = new ThreadPool<{ readPosted: typeof readPosted }>('server-reader-worker.cjs', {
    niceness: INTAKE_NICENESS,
  });
  /** The limit on the bodies in hand bounds how many wait. */
  private readonly turns = new Semaphore(THREADS);

  /** The body cannot be used afterwards. */
  async read(posted: Posted): Promise<Reading> {
    const { length, buffer } = posted.body;
    if (length < MIN_BYTES_FOR_THREAD) return readPosted(posted);
    const moved = buffer.byteLength === length ? [buffer as ArrayBuffer] : [];
    return this.turns.run(() => this.threads.use((thread) => thread.call('readPosted', posted, moved)));
  }

  close(): Promise<void> {
    return this.threads.close();
  }
}
