/** The routes of Splunk's `search/jobs`, which are the same in both of its versions. */

import type { StreamedReply } from '../../request-reply.js';
import type { AddRoute, Call } from './call.js';
import { sendExport } from './export.js';
import { Job } from './job.js';
import { PARTS } from './job-actions.js';
import type { JobRouter } from './job-router.js';
import { Formatter } from './output-modes.js';
import { pageOfFeed, sendEntry, sendFeed, sendMessage, sendValue } from './replies.js';
import { sendOneshot, streamedReplyOf } from './results.js';
import type { Message } from './xml.js';

const PARTIAL_LIST: Message = { type: 'WARN', text: 'A node did not answer, so its jobs are not listed.' };

export function addJobRoutes(route: AddRoute, jobs: JobRouter): void {
  route(['GET', 'POST'], '/export', sendExport);
  route(['POST'], '', (call) => createJob(call, jobs));
  route(['GET'], '', (call) => sendList(call, jobs));
  route(['GET'], '/:sid', async (call) => sendEntry(call.reply, await jobs.run('status', call)));
  route(['DELETE'], '/:sid', async (call) => {
    await jobs.run('remove', call);
    return sendMessage(call.reply, { type: 'INFO', text: 'Search job cancelled.' });
  });
  route(['POST'], '/:sid/control', async (call) =>
    sendMessage(call.reply, { type: 'INFO', text: `Done: ${await jobs.run('control', call)}.` }),
  );
  for (const part of PARTS) route(['GET', 'POST'], `/:sid/${part}`, (call) => sendPart(call, jobs, part));
}

export async function createJob(call: Call, jobs: JobRouter): Promise<unknown> {
  const { caller, params, reply, services } = call;
  const mode = params.oneOf('exec_mode', ['normal', 'blocking', 'oneshot']);
  if (mode === 'oneshot') return sendOneshot(call);
  const limit = { parameter: 'max_count', rows: params.count('max_count') || Number.POSITIVE_INFINITY };
  const { sid, job } = await jobs.add(() => new Job(params, caller, services, limit), params.text('id'));
  // Report an error in the query at once, unless the job has to queue before it is even parsed.
  if (mode === 'blocking' || services.searches.waiting === 0) await job.begun;
  if (job.failure !== undefined) {
    jobs.local.remove(sid, job);
    throw job.failure;
  }
  if (mode === 'blocking') await job.ended;
  return sendValue(reply.code(201), 'sid', sid);
}

async function sendList(call: Call, jobs: JobRouter): Promise<unknown> {
  const { total, newest, isComplete } = await jobs.list(call);
  const paging = pageOfFeed(call.params, total);
  const entries = newest.slice(paging.offset, paging.offset + paging.perPage).map(({ entry }) => entry);
  return sendFeed(call.reply, 'jobs', entries, paging, isComplete ? [] : [PARTIAL_LIST]);
}

async function sendPart(call: Call, jobs: JobRouter, part: (typeof PARTS)[number]): Promise<unknown> {
  let out: StreamedReply | undefined;
  // Opened late, so that an error about the job comes before one about the output mode.
  const open = (): StreamedReply => (out ??= streamedReplyOf(call, new Formatter(call.params)));
  try {
    const outcome = await jobs.run(part, call, (text) => open().write(text));
    if (outcome === 'notReady') return call.reply.code(204).send();
    return outcome === 'whole' ? open().end() : open().cutOff();
  } catch (error) {
    if (!out?.hasBegun) throw error;
    return out.cutOff();
  }
}
