/**
 * Runs each action on the node that holds its job. A job's id names that node, unless the client chose the id, and then
 * every node is asked.
 *
 * Invariant: the job's node looks the caller's token up for itself, so its rights there are those of a direct request.
 * Neither the token nor a session key is sent to it.
 */

import { HttpError } from '../../http-error.js';
import { type OtherNodes, SilentPeer, type Write } from '../../peers.js';
import type { Services } from '../../services.js';
import type { Call } from './call.js';
import type { Job } from './job.js';
import { JOB_ACTIONS, type JobAction, type Listing, type ResultOf } from './job-actions.js';
import { duplicateSid, type JobList, nodeNamedIn } from './job-list.js';
import { Params } from './params.js';

const SEARCH_AGAIN = 'Run the search again.';

type Question =
  | { readonly action: 'holds'; readonly sid: string }
  | { readonly action: JobAction; readonly sid: string; readonly token: string; readonly params: string };

interface Answers<Value> {
  /** The value of each node that gave one. */
  readonly byNode: ReadonlyMap<string, Value>;
  readonly isComplete: boolean;
}

const ignore: Write = async () => {};

export class JobRouter {
  private readonly peers: OtherNodes | undefined;
  /** Chosen ids that are being checked with the other nodes. They count as taken, so two nodes never both use one. */
  private readonly claimed = new Set<string>();

  constructor(
    readonly local: JobList,
    private readonly services: Services,
  ) {
    this.peers = services.peers;
    this.peers?.answerWith((question, write) => this.answer(question as Question, write));
  }

  /** Starts a job on this node. */
  async add(start: () => Job, chosenSid: string | undefined): Promise<{ sid: string; job: Job }> {
    if (this.peers && chosenSid !== undefined) {
      this.local.mustBeFree(chosenSid);
      if (this.claimed.has(chosenSid)) throw duplicateSid();
      this.claimed.add(chosenSid);
      const { byNode } = await this.askOthers<boolean>({ action: 'holds', sid: chosenSid });
      this.claimed.delete(chosenSid);
      if ([...byNode.values()].includes(true)) throw duplicateSid();
    }
    return this.local.add(start, chosenSid);
  }

  async run<Action extends JobAction>(action: Action, call: Call, write = ignore): Promise<ResultOf<Action>> {
    const { peers, local } = this;
    const node = peers && !local.has(call.sid) ? (nodeNamedIn(call.sid) ?? (await this.find(call.sid))) : undefined;
    if (!peers || node === undefined || node === peers.self)
      return (await JOB_ACTIONS[action]({ ...call, jobs: local, write })) as ResultOf<Action>;
    try {
      return (await peers.ask(node, this.questionOf(action, call), write)) as ResultOf<Action>;
    } catch (error) {
      if (!(error instanceof SilentPeer)) throw error;
      throw error.isGone ? lostJob() : new HttpError(503, 'The node that has this job does not answer.', SEARCH_AGAIN);
    }
  }

  /** The jobs of all nodes, in the same order whichever node is asked. */
  async list(call: Call): Promise<Listing & { readonly isComplete: boolean }> {
    const own = JOB_ACTIONS.list({ ...call, jobs: this.local, write: ignore });
    if (!this.peers) return { ...own, isComplete: true };
    const { byNode, isComplete } = await this.askOthers<Listing>(this.questionOf('list', call));
    const listings = [...byNode, [this.peers.self, own] as const].sort(([a], [b]) => (a < b ? -1 : 1));
    return {
      total: listings.reduce((sum, [, { total }]) => sum + total, 0),
      newest: listings.flatMap(([, { newest }]) => newest).sort((a, b) => b.createdAt - a.createdAt),
      isComplete,
    };
  }

  /** The other node that has a job with this chosen id, if any has. It does not wait for the rest once one says so. */
  private async find(sid: string): Promise<string | undefined> {
    const { byNode, isComplete } = await this.askOthers<boolean>({ action: 'holds', sid }, (holds) => holds);
    const node = [...byNode].find(([, holds]) => holds)?.[0];
    if (node !== undefined || isComplete) return node;
    throw new HttpError(503, 'A node that may have this job does not answer.', SEARCH_AGAIN);
  }

  private askOthers<Value>(question: Question, isEnough?: (value: Value) => boolean): Promise<Answers<Value>> {
    const peers = this.peers as OtherNodes;
    const byNode = new Map<string, Value>();
    let isComplete = peers.hearsAll;
    return new Promise((resolve) => {
      const finish = (): void => resolve({ byNode, isComplete });
      const asking = peers.others.map(async (node) => {
        try {
          const value = (await peers.ask(node, question, ignore)) as Value;
          byNode.set(node, value);
          if (isEnough?.(value)) finish();
        } catch (error) {
          if (!(error instanceof SilentPeer && error.isGone)) isComplete = false;
        }
      });
      void Promise.all(asking).then(finish);
    });
  }

  private questionOf(action: JobAction, { sid, caller, params }: Call): Question {
    return { action, sid, token: this.services.authenticator.referenceTo(caller), params: params.encoded() };
  }

  private async answer(question: Question, write: Write): Promise<unknown> {
    const { services, local: jobs } = this;
    const { sid } = question;
    if (services.stopping.aborted) throw lostJob();
    if (question.action === 'holds') return jobs.has(sid) || this.claimed.has(sid);
    const caller = services.authenticator.withReference(question.token);
    if (!caller) throw new HttpError(401, 'call not properly authenticated');
    const params = new Params(new URLSearchParams(question.params));
    const act = JOB_ACTIONS[question.action];
    return services.queries.hold<unknown>(params.length, () => act({ caller, params, sid, services, jobs, write }));
  }
}

/** The status is the one that a single server gives after a restart. */
function lostJob(): HttpError {
  return new HttpError(404, 'The job is lost, because its node has stopped.', SEARCH_AGAIN);
}
