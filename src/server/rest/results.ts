/** Sends results: a page of a job's, or those of a search that is waited for. */

import type { FastifyReply } from 'fastify';
import type { Caller } from '../auth/gate.js';
import { Outflow } from '../exchange.js';
import type { Searcher } from '../searching/searcher.js';
import { Formatter } from './formats.js';
import { Job } from './job.js';
import type { Params } from './params.js';

const DEFAULT_COUNT = 100;

/** A request about jobs, from a caller who may search. */
export interface Call {
  readonly caller: Caller;
  readonly params: Params;
  readonly sid: string;
  readonly reply: FastifyReply;
  /** False once the caller's token has been revoked. */
  isAllowed(): boolean;
}

export function outflowOf({ reply, isAllowed }: Call, { contentType }: Formatter): Outflow {
  return new Outflow(reply, contentType, isAllowed);
}

interface Range {
  readonly from: number;
  readonly to: number;
}

function rangeIn(params: Params): Range {
  const from = params.count('offset') ?? 0;
  return { from, to: from + ((params.count('count') ?? DEFAULT_COUNT) || Number.POSITIVE_INFINITY) };
}

export function sendPage(call: Call, job: Job): Promise<void> {
  const format = new Formatter(call.params);
  return writePage(outflowOf(call, format), job, format, rangeIn(call.params));
}

async function writePage(out: Outflow, job: Job, format: Formatter, { from, to }: Range): Promise<void> {
  if (job.failure !== undefined) throw job.failure;
  const { rows, messages } = job;
  await rows.whileHeld(async () => {
    try {
      for (const text of format.document(rows.read(from, to), rows.fields, from, messages)) await out.write(text);
    } catch (error) {
      if (!out.hasBegun) throw error;
      return out.breakOff();
    }
    if (job.isIncompleteUpTo(to) && !format.hasMessages) out.breakOff();
    else out.end();
  });
}

export async function sendOneshot(call: Call, searcher: Searcher): Promise<void> {
  const { params, caller } = call;
  const range = rangeIn(params);
  const format = new Formatter(params);
  const out = outflowOf(call, format);
  const job = new Job(params, caller, searcher, { name: 'count', rows: range.to });
  try {
    await Promise.race([job.ended, new Promise((resolve) => out.signal.addEventListener('abort', resolve))]);
    out.signal.throwIfAborted();
    await writePage(out, job, format, range);
  } finally {
    job.discard();
  }
}
