/** One answer on its way to another node. Whoever writes its text waits while a whole piece of that is unsent. */

import { EventEmitter, once } from 'node:events';
import { errorBodyOf, statusOf } from '../../server/http-error.js';
import type { Answerer } from '../../server/peers.js';
import { HEARTBEAT_MILLISECONDS } from '../limits.js';
import type { Outcome, Status } from './relay-protocol.js';

export class PendingAnswer {
  readonly question: Uint8Array[] = [];
  private readonly changes = new EventEmitter<{ ready: []; taken: [] }>();
  private readonly dropped = new AbortController();
  private text: Buffer[] = [];
  private textBytes = 0;
  /** The part of the outcome that has not been sent, once there is one. */
  private outcome: Buffer | undefined;

  constructor(private readonly pieceBytes: number) {}

  async produce(answerer: Answerer): Promise<void> {
    let outcome: Outcome;
    try {
      const question: unknown = JSON.parse(Buffer.concat(this.question.splice(0)).toString());
      outcome = { value: await answerer(question, (text) => this.write(text)) };
    } catch (error) {
      // The unsent text goes too, since the error may say that it has deleted events.
      [this.text, this.textBytes] = [[], 0];
      const { message, remedy } = errorBodyOf(error);
      outcome = { error: { status: statusOf(error), message, remedy } };
    }
    this.outcome = Buffer.from(JSON.stringify(outcome));
    this.changes.emit('ready');
  }

  /** Waits only briefly for a whole piece, so that the asker can tell a slow answer from a dead node. */
  async nextPiece(): Promise<[Status, Buffer]> {
    const { pieceBytes } = this;
    if (!this.outcome && this.textBytes < pieceBytes)
      await once(this.changes, 'ready', { signal: AbortSignal.timeout(HEARTBEAT_MILLISECONDS) }).catch(() => {});
    const { outcome } = this;
    if (!outcome || this.textBytes > 0) return ['text', this.takeText()];
    this.outcome = outcome.subarray(pieceBytes);
    return [outcome.length > pieceBytes ? 'outcome' : 'last', outcome.subarray(0, pieceBytes)];
  }

  drop(): void {
    this.dropped.abort();
  }

  private async write(text: string): Promise<void> {
    const { signal } = this.dropped;
    signal.throwIfAborted();
    const bytes = Buffer.from(text);
    this.text.push(bytes);
    this.textBytes += bytes.length;
    if (this.textBytes >= this.pieceBytes) this.changes.emit('ready');
    // A page with little text may take long to make, and must not starve other requests.
    else await new Promise(setImmediate);
    while (this.textBytes >= this.pieceBytes) await once(this.changes, 'taken', { signal });
  }

  private takeText(): Buffer {
    const all = this.text.length === 1 ? this.text[0] : Buffer.concat(this.text);
    const rest = all.subarray(this.pieceBytes);
    [this.text, this.textBytes] = [rest.length > 0 ? [rest] : [], rest.length];
    this.changes.emit('taken');
    return all.subarray(0, this.pieceBytes);
  }
}
