/** Takes errands from search heads, has child processes do them, and hands back the answers as they are asked for. */

import type { Msg, Subscription } from '@nats-io/transport-node';
import { pause } from '../../base/async/pacing.js';
import { Semaphore } from '../../base/async/semaphore.js';
import type { WorkerPool } from '../../base/threads/worker-pool.js';
import { busyAfter } from '../../server/http-error.js';
import { searchProcesses } from '../../server/searching/processes.js';
import { BEAT_MILLISECONDS } from '../limits.js';
import type { Member } from '../membership/members.js';
import type { Connection } from '../nats/connection.js';
import { COMMIT_HEADER, headerOf, STATUS_HEADER, type Status, subjectOf, type Verb } from './exchange.js';
import type { TaskWorker } from './task-worker.js';

const MAX_WAITING_ERRANDS = 1000;
/** An errand that its head has not asked after for this long is ended. */
const ABANDON_MILLISECONDS = 15_000;

interface Job {
  readonly pieces: Uint8Array[];
  readonly controller: AbortController;
  readonly timer: NodeJS.Timeout;
  /** Aborts when there is an answer, or will be none. */
  readonly ended: AbortController;
  /** What is left to send. */
  answer?: Uint8Array;
}

export class TaskServer {
  private readonly jobs = new Map<string, Job>();
  private readonly processes: WorkerPool<TaskWorker>;
  private readonly turns: Semaphore;
  private readonly subscription: Subscription;

  /** `reach` resolves once the store has all of a commit. */
  constructor(
    private readonly link: Connection,
    { runId, threads }: Member,
    private readonly storePath: string,
    private readonly reach: (commit: number) => Promise<void>,
  ) {
    this.processes = searchProcesses('cluster-task-worker.cjs', threads);
    this.turns = new Semaphore(threads, busyAfter(MAX_WAITING_ERRANDS, 'tasks'));
    this.subscription = link.connection.subscribe(subjectOf(runId, '*', '*'), {
      // A reply can fail only with the connection, and the head then tries another node.
      callback: (error, request) => void (error ?? this.take(request).catch(() => {})),
    });
  }

  async close(): Promise<void> {
    this.subscription.unsubscribe();
    for (const id of this.jobs.keys()) this.drop(id);
    await this.processes.close();
  }

  private async take(request: Msg): Promise<void> {
    const [verb, id] = request.subject.split('.').slice(-2) as [Verb, string];
    const reply = (status: Status, piece?: Uint8Array): void =>
      void request.respond(piece, { headers: headerOf(STATUS_HEADER, status) });
    if (verb === 'drop') return this.drop(id);
    const job = this.jobs.get(id) ?? (verb === 'next' ? undefined : this.open(id));
    if (!job) return reply('failed');
    job.timer.refresh();
    if (verb !== 'next') job.pieces.push(request.data);
    if (verb === 'put') return reply('working');
    if (verb === 'run') void this.work(job, Number(request.headers?.get(COMMIT_HEADER)));

    await pause(BEAT_MILLISECONDS, job.ended.signal);
    if (!job.ended.signal.aborted) return reply('working');
    const { answer } = job;
    const size = this.link.maxBodyBytes;
    job.answer = answer?.subarray(size);
    if (answer && answer.length > size) return reply('more', answer.subarray(0, size));
    this.drop(id);
    reply(answer ? 'last' : 'failed', answer);
  }

  private open(id: string): Job {
    const timer = setTimeout(() => this.drop(id), ABANDON_MILLISECONDS);
    const job: Job = { pieces: [], controller: new AbortController(), ended: new AbortController(), timer };
    this.jobs.set(id, job);
    return job;
  }

  private async work(job: Job, commit: number): Promise<void> {
    const { signal } = job.controller;
    const argument = { storePath: this.storePath, errand: Buffer.concat(job.pieces.splice(0)) };
    try {
      await this.reach(commit);
      job.answer = await this.turns.run(
        () => this.processes.use((worker) => worker.call('run', argument), signal),
        signal,
      );
    } catch {
      // The head tries elsewhere, and in the end by itself, where it meets any fault that is the query's.
    }
    job.ended.abort();
  }

  private drop(id: string): void {
    const job = this.jobs.get(id);
    this.jobs.delete(id);
    clearTimeout(job?.timer);
    job?.controller.abort();
  }
}
