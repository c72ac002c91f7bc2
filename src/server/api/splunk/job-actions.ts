/** What a caller can do with this server's own jobs. Each result is plain data, so another node can ask too. */

import type { Caller } from '../../auth/authenticator.js';
import { HttpError } from '../../http-error.js';
import type { Write } from '../../peers.js';
import type { Services } from '../../services.js';
import type { Job } from './job.js';
import type { JobList } from './job-list.js';
import type { Params } from './params.js';
import { atomTime, type Entry, pageOfFeed } from './replies.js';
import { writeJobPage } from './results.js';

export const PARTS = ['results', 'events', 'results_preview'] as const;
const CONTROLS = ['cancel', 'finalize', 'touch', 'setttl', 'setpriority', 'enablepreview', 'disablepreview'] as const;

export interface JobRequest {
  readonly caller: Caller;
  readonly params: Params;
  readonly sid: string;
  readonly services: Services;
  readonly jobs: JobList;
  readonly write: Write;
}

export interface Listing {
  readonly total: number;
  /** The newest jobs, as far as the end of the page that was asked for. */
  readonly newest: readonly { readonly createdAt: number; readonly entry: Entry }[];
}

type PageOutcome = 'notReady' | 'whole' | 'cutOff';

export const JOB_ACTIONS = {
  list,
  control,
  status: ({ sid, caller, jobs }: JobRequest): Entry => entryOf(sid, jobs.get(sid, caller)),
  remove: ({ sid, caller, jobs }: JobRequest): void => jobs.remove(sid, jobs.get(sid, caller)),
  results: (request: JobRequest): Promise<PageOutcome> => page(request, 'results'),
  events: (request: JobRequest): Promise<PageOutcome> => page(request, 'events'),
  results_preview: (request: JobRequest): Promise<PageOutcome> => page(request, 'results_preview'),
};

export type JobAction = keyof typeof JOB_ACTIONS;
export type ResultOf<Action extends JobAction> = Awaited<ReturnType<(typeof JOB_ACTIONS)[Action]>>;

function list({ caller, params, jobs }: JobRequest): Listing {
  const visible = jobs.visibleTo(caller);
  const { offset, perPage } = pageOfFeed(params, visible.length);
  const newest = visible
    .slice(0, offset + perPage)
    .map(([sid, job]) => ({ createdAt: job.createdAt, entry: entryOf(sid, job) }));
  return { total: visible.length, newest };
}

/** Resolves to the name of what was done. */
async function control({ sid, caller, params, jobs }: JobRequest): Promise<string> {
  const job = jobs.get(sid, caller);
  if (params.text('action') === undefined) throw new HttpError(400, 'The action parameter is missing.');
  const action = params.oneOf('action', CONTROLS);
  if (action === 'cancel') jobs.remove(sid, job);
  if (action === 'setttl') job.ttlSeconds = params.count('ttl') ?? job.ttlSeconds;
  if (action === 'finalize') {
    job.finalize({ type: 'WARN', text: 'The search was finalized, so it may lack results.' });
    await job.ended;
  }
  return action;
}

async function page(request: JobRequest, part: (typeof PARTS)[number]): Promise<PageOutcome> {
  const { sid, caller, params, jobs, services } = request;
  const job = jobs.get(sid, caller);
  params.refuse('search', 'Start a new job with those commands added.');
  if (job.failure !== undefined) throw job.failure;
  if (part === 'results' && !job.isDone) return 'notReady';
  if (part === 'events' && !job.givesEvents)
    throw new HttpError(
      400,
      'A job that makes a table keeps no events.',
      'Ask for its results, or search without its commands.',
    );
  // The reply may be another node's, which learns of a deletion at another moment.
  const deleted = services.deletions.next();
  const write: Write = (text) => {
    services.deletions.check();
    deleted.throwIfAborted();
    return request.write(text);
  };
  return (await writeJobPage(request, job, write)) ? 'whole' : 'cutOff';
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
