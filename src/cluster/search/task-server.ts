/** Receives tasks from search heads, runs them in child processes, and returns each result as the head requests it. */

import type { Msg, Subscription } from '@nats-io/transport-node';
import { pause } from '../../base/async/pacing.js';
import { Semaphore } from '../../base/async/semaphore.js';
import type { WorkerPool } from '../../base/threads/worker-pool.js';
import { busyAfter } from '../../server/http-error.js';
import { searchProcesses } from '../../server/searching/processes.js';
import { HEARTBEAT_MILLISECONDS } from '../limits.js';
import type { Member } from '../membership/membership.js';
import type { Connection } from '../nats/connection.js';
import { headerOf, STATUS_HEADER } from '../nats/headers.js';
import { COMMIT_HEADER, type Status, subjectOf, type Verb } from './task-protocol.js';
import type { TaskWorker } from './task-worker.js';

const MAX_WAITING_TASKS = 1000;
/** A task is cancelled if its head has not polled it for this long. */
const ABANDON_MILLISECONDS = 15_000;

interface Job {
  readonly chunks: Uint8Array[];
  readonly controller: AbortController;
  readonly timer: NodeJS.Timeout;
  /** Aborts when the task has finished or failed. */
  readonly ended: AbortController;
  /** The part of the result that has not been sent yet. */
  result?: Uint8Array;
}

export class TaskServer {
  private readonly jobs = new Map<string, Job>();
  private readonly processes: WorkerPool<TaskWorker>;
  private readonly slots: Semaphore;
  private readonly subscription: Subscription;

  /** `reach` resolves once this node's store has caught up with a commit. */
  constructor(
    private readonly nats: Connection,
    { runId, threads }: Member,
    private readonly storePath: string,
    private readonly reach: (commit: number) => Promise<void>,
  ) {
    this.processes = searchProcesses('cluster-task-worker.cjs', threads);
    this.slots = new Semaphore(threads, busyAfter(MAX_WAITING_TASKS, 'tasks'));
    this.subscription = nats.connection.subscribe(subjectOf(runId, '*', '*'), {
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
    const reply = (status: Status, chunk?: Uint8Array): void =>
      void request.respond(chunk, { headers: headerOf(STATUS_HEADER, status) });
    if (verb === 'drop') return this.drop(id);
    const job = this.jobs.get(id) ?? (verb === 'next' ? undefined : this.open(id));
    if (!job) return reply('failed');
    job.timer.refresh();
    if (verb !== 'next') job.chunks.push(request.data);
    if (verb === 'put') return reply('working');
    if (verb === 'run') void this.work(job, Number(request.headers?.get(COMMIT_HEADER)));

    await pause(HEARTBEAT_MILLISECONDS, job.ended.signal);
    if (!job.ended.signal.aborted) return reply('working');
    const { result } = job;
    const size = this.nats.maxBodyBytes;
    job.result = result?.subarray(size);
    if (result && result.length > size) return reply('more', result.subarray(0, size));
    this.drop(id);
    reply(result ? 'last' : 'failed', result);
  }

  private open(id: string): Job {
    const timer = setTimeout(() => this.drop(id), ABANDON_MILLISECONDS);
    const job: Job = { chunks: [], controller: new AbortController(), ended: new AbortController(), timer };
    this.jobs.set(id, job);
    return job;
  }

  private async work(job: Job, commit: number): Promise<void> {
    const { signal } = job.controller;
    const argument = { storePath: this.storePath, task: Buffer.concat(job.chunks.splice(0)) };
    try {
      await this.reach(commit);
      const run = (): Promise<Uint8Array> => this.processes.use((worker) => worker.call('run', argument), signal);
      job.result = await this.slots.run(run, signal);
    } catch {
      // The head tries another node and then runs the task itself, so an error in the query is still reported.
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
