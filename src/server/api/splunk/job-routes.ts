/** The routes of Splunk's `search/jobs`, which are the same in both of its versions. */

import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { HttpError, shuttingDown } from '../../http-error.js';
import { callerOf } from '../../request-reply.js';
import type { Services } from '../../services.js';
import { sendExport } from './export.js';
import { Job } from './job.js';
import type { JobList } from './job-list.js';
import { Params } from './params.js';
import { type Entry, sendEntry, sendFeed, sendMessage, sendValue } from './replies.js';
import { type Call, sendOneshot, sendPage } from './results.js';

const DEFAULT_LISTED = 30;
const ACTIONS = ['cancel', 'finalize', 'touch', 'setttl', 'setpriority', 'enablepreview', 'disablepreview'] as const;

export function addJobRoutes(app: FastifyInstance, jobsPath: string, jobs: JobList, services: Services): void {
  const { stopping, queries } = services;
  const route = (method: string[], path: string, answer: (call: Call) => unknown): void => {
    const handler = async (request: FastifyRequest, reply: FastifyReply): Promise<unknown> => {
      const caller = callerOf(request, services, 'search');
      if (stopping.aborted) throw shuttingDown();
      const { sid = '' } = request.params as { sid?: string };
      const params = await Params.of(request, services);
      return queries.hold(params.length, () => answer({ caller, params, sid, reply, services }));
    };
    app.route({ method, url: jobsPath + path, handler });
  };

  route(['GET', 'POST'], '/export', sendExport);
  route(['POST'], '', (call) => create(call, jobs));
  route(['GET'], '', ({ caller, params, reply }) => {
    const all = jobs.visibleTo(caller);
    const offset = params.count('offset') ?? 0;
    const perPage = (params.count('count') ?? DEFAULT_LISTED) || all.length;
    const entries = all.slice(offset, offset + perPage).map(([sid, job]) => entryOf(sid, job));
    return sendFeed(reply, 'jobs', entries, { total: all.length, perPage, offset });
  });
  route(['GET'], '/:sid', ({ sid, caller, reply }) => sendEntry(reply, entryOf(sid, jobs.get(sid, caller))));
  route(['DELETE'], '/:sid', ({ sid, caller, reply }) => {
    jobs.remove(sid, jobs.get(sid, caller));
    return sendMessage(reply, { type: 'INFO', text: 'Search job cancelled.' });
  });
  route(['POST'], '/:sid/control', (call) => control(call, jobs));

  for (const part of ['results', 'events', 'results_preview']) {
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

async function create(call: Call, jobs: JobList): Promise<unknown> {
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
  const links = { alternate: `/services/search/jobs/${sid}` };
  return { name: job.search, author: job.owner.name, content: { sid, ...job.content() }, acl, links };
}
