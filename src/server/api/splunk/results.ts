/** Sends results: a page of a job's, or those of a oneshot search. */

import { formatCount } from '../../../base/text.js';
import { MAX_COLUMNS_BYTES } from '../../limits.js';
import type { Write } from '../../peers.js';
import { StreamedReply } from '../../request-reply.js';
import { sizeOf } from '../../searching/result-size.js';
import type { Call } from './call.js';
import { Job } from './job.js';
import { Formatter, type ResultMetadata } from './output-modes.js';
import type { Params } from './params.js';
import type { ResultBuffer } from './result-buffer.js';
import type { Message } from './xml.js';

const DEFAULT_COUNT = 100;
const EMPTY_CELL_BYTES = ',null'.length;

export function streamedReplyOf({ reply, caller, services }: Call, { contentType }: Formatter): StreamedReply {
  const { authenticator, deletions } = services;
  return new StreamedReply(reply, contentType, () => authenticator.isStillValid(caller)).abortOnDeletion(deletions);
}

interface Range {
  readonly from: number;
  readonly to: number;
}

interface Page {
  readonly format: Formatter;
  readonly range: Range;
}

type Asked = Pick<Call, 'params' | 'services'>;
type Writer = Pick<StreamedReply, 'write'>;

function pageOf(params: Params): Page {
  const format = new Formatter(params);
  const from = params.count('offset') ?? 0;
  // CSV and raw text have no default count, because they cannot carry the warning that there are more results.
  const count = params.count('count') ?? (format.hasMessages ? DEFAULT_COUNT : 0);
  return { format, range: { from, to: from + (count || Infinity) } };
}

/** Resolves to false if the reply must be cut off, because results are missing and its format cannot say so. */
export function writeJobPage(call: Asked, job: Job, write: Write): Promise<boolean> {
  const page = pageOf(call.params);
  const extra: Message[] = [];
  if (!job.isDone) extra.push({ type: 'INFO', text: 'The search is still running, so these are its results so far.' });
  if (call.params.count('count') === undefined && page.range.to < job.rows.count) {
    const text = `These are ${DEFAULT_COUNT} of ${formatCount(job.rows.count)} results. Give count=0 for all of them.`;
    extra.push({ type: 'WARN', text });
  }
  return writePage(call, page, job, [...job.messages, ...extra], { write });
}

async function writePage(
  call: Asked,
  { format, range }: Page,
  job: Job,
  messages: Message[],
  out: Writer,
): Promise<boolean> {
  if (job.failure !== undefined) throw job.failure;
  const { rows, isIncomplete } = job;
  await rows.retainDuring(() => writeRows(call, out, rows, format, range, { messages, isPreview: !job.isDone }));
  return !isIncomplete || format.hasMessages;
}

/** Writes a whole document of buffered rows, and leaves the reply open. */
export function writeRows(
  { services }: Asked,
  out: Writer,
  rows: ResultBuffer,
  format: Formatter,
  { from, to }: Range,
  metadata: ResultMetadata,
): Promise<void> {
  const { fields } = rows;
  const { sizes, pages } = rows.read(from, to);
  const count = Math.max(Math.min(to, rows.count) - from, 0);
  let bytes = sizeOf([fields, metadata.messages]) + sizes.reduce((most, size) => Math.max(most, size), 0);
  if (format.mode === 'json_cols') {
    const cells = count * fields.length;
    const whole = sizes.reduce((sum, size) => sum + size, cells * EMPTY_CELL_BYTES);
    bytes += Math.min(whole, MAX_COLUMNS_BYTES);
  }
  return services.replies.hold(bytes, async () => {
    for (const text of format.document(pages, fields, from, count, metadata)) await out.write(text);
  });
}

export async function sendOneshot(call: Call): Promise<void> {
  const { params, caller, services } = call;
  const page = pageOf(params);
  const out = streamedReplyOf(call, page.format);
  const { signal } = out;
  const job = new Job(params, caller, services, { parameter: 'count', rows: page.range.to });
  try {
    await Promise.race([job.ended, new Promise((resolve) => signal.addEventListener('abort', resolve))]);
    signal.throwIfAborted();
    if (await writePage(call, page, job, job.messages, out)) out.end();
    else out.cutOff();
  } catch (error) {
    if (!out.hasBegun) throw error;
    out.cutOff();
  } finally {
    job.discard();
  }
}
