/** Sends results: a page of a job's, or those of a search that is waited for. */

import type { FastifyReply } from 'fastify';
import type { Caller } from '../auth/gate.js';
import { Outflow, whileConnected } from '../exchange.js';
import type { Searcher } from '../searching/searcher.js';
import { Formatter } from './formats.js';
import { Job } from './job.js';
import type { Params } from './params.js';

const DEFAULT_COUNT = 100;
const MAX_COUNT = 50_000;

interface Range {
  readonly from: number;
  readonly to: number;
}

export function rangeIn(params: Params): Range {
  const from = params.count('offset') ?? 0;
  return { from, to: from + Math.min((params.count('count') ?? DEFAULT_COUNT) || MAX_COUNT, MAX_COUNT) };
}

export async function sendPage(reply: FastifyReply, job: Job, format: Formatter, { from, to }: Range): Promise<void> {
  if (job.failure !== undefined) throw job.failure;
  const { rows, messages } = job;
  const out = new Outflow(reply, format.contentType);
  await rows.whileHeld(async () => {
    try {
      for (const text of format.document(rows.read(from, to), rows.fields, from, messages)) await out.write(text);
    } catch (error) {
      if (!out.hasBegun) throw error;
      return out.breakOff();
    }
    if (job.isIncomplete && !format.hasMessages) out.breakOff();
    else out.end();
  });
}

export async function sendOneshot(
  reply: FastifyReply,
  params: Params,
  caller: Caller,
  searcher: Searcher,
): Promise<void> {
  const range = rangeIn(params);
  const format = new Formatter(params);
  const gone = whileConnected(reply);
  gone.throwIfAborted();
  const job = new Job({ ...params.searchOrder(), limit: range.to }, caller, searcher, 'count');
  try {
    await Promise.race([job.ended, new Promise((resolve) => gone.addEventListener('abort', resolve))]);
    gone.throwIfAborted();
    await sendPage(reply, job, format, range);
  } finally {
    job.discard();
  }
}
