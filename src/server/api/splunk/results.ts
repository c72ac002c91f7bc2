/** Sends results: a page of a job's, or those of a search that is waited for. */

import type { FastifyReply } from 'fastify';
import { formatCount } from '../../../base/text.js';
import type { Caller } from '../../auth/authenticator.js';
import { Outflow } from '../../exchange.js';
import { MAX_COLUMNS_BYTES } from '../../limits.js';
import { sizeOf } from '../../searching/result-size.js';
import type { Services } from '../../services.js';
import { Formatter, type Remarks } from './formats.js';
import type { HeldRows } from './held-rows.js';
import { Job } from './job.js';
import type { Params } from './params.js';
import type { Message } from './xml.js';

const DEFAULT_COUNT = 100;
const EMPTY_CELL_BYTES = ',null'.length;

/** A request about jobs, from a caller who may search. */
export interface Call {
  readonly caller: Caller;
  readonly params: Params;
  readonly sid: string;
  readonly reply: FastifyReply;
  readonly services: Services;
}

export function outflowOf({ reply, caller, services }: Call, { contentType }: Formatter): Outflow {
  return new Outflow(reply, contentType, () => services.gate.isStillValid(caller)).endingAtDeletion(services.deletions);
}

interface Range {
  readonly from: number;
  readonly to: number;
}

/** A format that has no place to say that there is more has no default count. */
function rangeIn(params: Params, { hasMessages }: Formatter): Range {
  const from = params.count('offset') ?? 0;
  const count = params.count('count') ?? (hasMessages ? DEFAULT_COUNT : 0);
  return { from, to: from + (count || Number.POSITIVE_INFINITY) };
}

export function sendPage(call: Call, job: Job): Promise<void> {
  const format = new Formatter(call.params);
  const range = rangeIn(call.params, format);
  const out = outflowOf(call, format);
  const notes: Message[] = [];
  if (!job.isDone) notes.push({ type: 'INFO', text: 'The search is still running, so these are its results so far.' });
  if (call.params.count('count') === undefined && range.to < job.rows.count) {
    const text = `These are ${DEFAULT_COUNT} of ${formatCount(job.rows.count)} results. Give count=0 for all of them.`;
    notes.push({ type: 'WARN', text });
  }
  return writePage(call, out, job, format, range, notes);
}

async function writePage(
  call: Call,
  out: Outflow,
  job: Job,
  format: Formatter,
  range: Range,
  notes: Message[] = [],
): Promise<void> {
  if (job.failure !== undefined) throw job.failure;
  const { rows, isIncomplete } = job;
  await rows.whileHeld(async () => {
    try {
      await writeRows(call, out, rows, format, range, {
        messages: [...job.messages, ...notes],
        isPreview: !job.isDone,
      });
    } catch (error) {
      if (!out.hasBegun) throw error;
      return out.breakOff();
    }
    if (isIncomplete && !format.hasMessages) out.breakOff();
    else out.end();
  });
}

/** Writes a whole document of held rows, and leaves the reply open. */
export function writeRows(
  { services }: Call,
  out: Outflow,
  rows: HeldRows,
  format: Formatter,
  { from, to }: Range,
  remarks: Remarks,
): Promise<void> {
  const { fields } = rows;
  const { sizes, pages } = rows.read(from, to);
  let bytes = sizeOf([fields, remarks.messages]) + sizes.reduce((most, size) => Math.max(most, size), 0);
  if (format.mode === 'json_cols') {
    const cells = Math.max(Math.min(to, rows.count) - from, 0) * fields.length;
    bytes += Math.min(
      sizes.reduce((sum, size) => sum + size, cells * EMPTY_CELL_BYTES),
      MAX_COLUMNS_BYTES,
    );
  }
  return services.replies.hold(bytes, async () => {
    for (const text of format.document(pages, fields, from, remarks)) await out.write(text);
  });
}

export async function sendOneshot(call: Call): Promise<void> {
  const { params, caller, services } = call;
  const format = new Formatter(params);
  const range = rangeIn(params, format);
  const out = outflowOf(call, format);
  const job = new Job(params, caller, services, { name: 'count', rows: range.to });
  try {
    await Promise.race([job.ended, new Promise((resolve) => out.signal.addEventListener('abort', resolve))]);
    out.signal.throwIfAborted();
    await writePage(call, out, job, format, range);
  } finally {
    job.discard();
  }
}
