/** The routes of Splunk's `search/jobs`, which are the same in both of its versions. */

import { HttpError } from '../../http-error.js';
import type { AddRoute, Call } from './call.js';
import { sendExport } from './export.js';
import { Job } from './job.js';
import type { JobList } from './job-list.js';
import { atomTime, type Entry, sendEntry, sendMessage, sendPageOfFeed, sendValue } from './replies.js';
import { sendOneshot, sendPage } from './results.js';

const PARTS = ['results', 'events', 'results_preview'];
const ACTIONS = ['cancel', 'finalize', 'touch', 'setttl', 'setpriority', 'enablepreview', 'disablepreview'] as const;

export function addJobRoutes(route: AddRoute, jobs: JobList): void {
  route(['GET', 'POST'], '/export', sendExport);
  route(['POST'], '', (call) => createJob(call, jobs));
  route(['GET'], '', ({ caller, params, reply }) =>
    sendPageOfFeed(reply, 'jobs', jobs.visibleTo(caller), params, ([sid, job]) => entryOf(sid, job)),
  );
  route(['GET'], '/:sid', ({ sid, caller, reply }) => sendEntry(reply, entryOf(sid, jobs.get(sid, caller))));
  route(['DELETE'], '/:sid', ({ sid, caller, reply }) => {
    jobs.remove(sid, jobs.get(sid, caller));
    return sendMessage(reply, { type: 'INFO', text: 'Search job cancelled.' });
  });
  route(['POST'], '/:sid/control', (call) => control(call, jobs));

  for (const part of PARTS) {
    route(['GET', 'POST'], `/:sid/${part}`, (call) => {
      const { sid, caller, params, reply } = call;
      const job = jobs.get(sid, caller);
      params.refuse('search', 'Start a new job with those commands added.');
      if (job.failure !== undefined) throw job.failure;
      if (part === 'results' && !job.isDone) return reply.code(204).send();
      if (part === 'events' && !job.givesEvents)
        throw new HttpError(
          400,
          'A job that makes a table keeps no events.',
          'Ask for its results, or search without its commands.',
        );
      return sendPage(call, job);
    });
  }
}

export async function createJob(call: Call, jobs: JobList): Promise<unknown> {
  const { caller, params, reply, services } = call;
  const mode = params.oneOf('exec_mode', ['normal', 'blocking', 'oneshot']);
  if (mode === 'oneshot') return sendOneshot(call);
  const limit = { parameter: 'max_count', rows: params.count('max_count') || Number.POSITIVE_INFINITY };
  const { sid, job } = jobs.add(() => new Job(params, caller, services, limit), params.text('id'));
  // Report an error in the query at once, unless the job has to queue before it is even parsed.
  if (mode === 'blocking' || services.searches.waiting === 0) await job.begun;
  if (job.failure !== undefined) {
    jobs.remove(sid, job);
    throw job.failure;
  }
  if (mode === 'blocking') await job.ended;
  return sendValue(reply.code(201), 'sid', sid);
}

async function control({ sid, caller, params, reply }: Call, jobs: JobList): Promise<unknown> {
  const job = jobs.get(sid, caller);
  if (params.text('action') === undefined) throw new HttpError(400, 'The action parameter is missing.');
  const action = params.oneOf('action', ACTIONS);
  if (action === 'cancel') jobs.remove(sid, job);
  if (action === 'setttl') job.ttlSeconds = params.count('ttl') ?? job.ttlSeconds;
  if (action === 'finalize') {
    job.finalize({ type: 'WARN', text: 'The search was finalized, so it may lack results.' });
    await job.ended;
  }
  return sendMessage(reply, { type: 'INFO', text: `Done: ${action}.` });
}

function entryOf(sid: string, job: Job): Entry {
  const acl = { owner: job.owner.name, app: 'search', sharing: 'global' };
  const alternate = `/services/search/jobs/${sid}`;
  const links = {
    alternate,
    ...Object.fromEntries([...PARTS, 'control'].map((part) => [part, `${alternate}/${part}`])),
  };
  return {
    name: job.search,
    author: job.owner.name,
    published: atomTime(job.createdAt),
    content: { sid, ...job.content() },
    acl,
    links,
  };
}
