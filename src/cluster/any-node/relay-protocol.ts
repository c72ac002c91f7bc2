/**
 * How a question for another node, and its answer, cross NATS. The asker requests each piece of the answer, so a node
 * sends no faster than the asker's client reads. No request is repeated, so a lost piece fails the whole answer.
 *
 *   logidx.relay.NODE.put.ID       a piece of the question, which is JSON; the reply is empty
 *   logidx.relay.NODE.run.ID       its last piece; the reply is as for `next`
 *   logidx.relay.NODE.next.ID      the reply is a piece of the answer, and its header Logidx-Status says of which part
 *   logidx.relay.NODE.keep.ID      the answer is still wanted; there is no reply
 *   logidx.relay.NODE.drop.ID      the answer is not wanted; there is no reply
 */

import type { Connection } from '../nats/connection.js';

/** Small enough that a few answers do not hold up the heartbeats that share their connection. */
const MAX_PIECE_BYTES = 256 * 1024;

export type Verb = 'put' | 'run' | 'next' | 'keep' | 'drop';
/** An answer is any number of `text` pieces, which may be empty, and then its `Outcome` as JSON, ending with `last`. */
export type Status = 'text' | 'outcome' | 'last' | 'unknown';

export interface Outcome {
  readonly value?: unknown;
  readonly error?: { readonly status: number; readonly message: string; readonly remedy: string };
}

export function subjectOf(node: string, verb: Verb | '*', id: string): string {
  return `logidx.relay.${node}.${verb}.${id}`;
}

export function pieceBytes({ maxBodyBytes }: Connection): number {
  return Math.min(maxBodyBytes, MAX_PIECE_BYTES);
}
