/**
 * How a task and its result cross NATS: in chunks under NATS's size limit, each requested by the head. So a node sends
 * no faster than the head reads, and each side soon notices if the other has gone.
 *
 *   logidx.task.NODE.put.ID        a chunk of the task; the reply is empty
 *   logidx.task.NODE.run.ID        its last chunk, with the header Logidx-Commit; the reply is as for `next`
 *   logidx.task.NODE.next.ID       the reply is a chunk of the result, and its header Logidx-Status says which
 *   logidx.task.NODE.drop.ID       the result is not wanted; there is no reply
 */

import type { MsgHdrs } from '@nats-io/transport-node';
import { REQUEST_MILLISECONDS } from '../limits.js';
import type { Connection } from '../nats/connection.js';
import { headerOf, STATUS_HEADER } from '../nats/headers.js';

export type Verb = 'put' | 'run' | 'next' | 'drop';
export type Status = 'working' | 'more' | 'last' | 'failed';

export const COMMIT_HEADER = 'Logidx-Commit';

export function subjectOf(runId: string, verb: Verb | '*', id: string): string {
  return `logidx.task.${runId}.${verb}.${id}`;
}

export interface TaskMessage {
  readonly runId: string;
  readonly id: string;
  readonly commit: number;
  readonly task: Uint8Array;
}

/** Resolves to undefined if the node could not run the task, and rejects if the node does not reply. */
export async function sendTask(
  { connection, maxBodyBytes }: Connection,
  { runId, id, commit, task }: TaskMessage,
  signal: AbortSignal,
): Promise<Buffer | undefined> {
  const ask = async (verb: Verb, data?: Uint8Array, headers?: MsgHdrs): Promise<[Status, Uint8Array]> => {
    signal.throwIfAborted();
    const reply = await connection.request(subjectOf(runId, verb, id), data, {
      headers,
      timeout: REQUEST_MILLISECONDS,
    });
    return [reply.headers?.get(STATUS_HEADER) as Status, reply.data];
  };
  const drop = (): void => connection.publish(subjectOf(runId, 'drop', id));
  signal.addEventListener('abort', drop);
  try {
    let rest = task;
    for (; rest.length > maxBodyBytes; rest = rest.subarray(maxBodyBytes))
      await ask('put', rest.subarray(0, maxBodyBytes));
    const chunks: Uint8Array[] = [];
    for (let reply = await ask('run', rest, headerOf(COMMIT_HEADER, String(commit))); ; reply = await ask('next')) {
      const [status, chunk] = reply;
      if (status === 'failed') return undefined;
      chunks.push(chunk);
      if (status === 'last') return Buffer.concat(chunks);
    }
  } finally {
    signal.removeEventListener('abort', drop);
  }
}
