/** The server's search jobs. A job is kept until it expires, is evicted to free space, or the server stops. */

import type { Caller } from '../../auth/authenticator.js';
import { isUnlimited } from '../../auth/grant.js';
import { HttpError } from '../../http-error.js';
import { MAX_BYTES_OF_ALL_JOBS, MAX_JOBS, MAX_MEMORY_OF_ALL_JOBS } from '../../limits.js';
import type { DeletionWatch } from '../../searching/deletion-watch.js';
import type { Job } from './job.js';

const SID = /^\w[\w.-]{0,127}$/;
const SID_WITH_NODE = /^\d+\.\d+_([\da-f]{16})$/;
const EXPIRY_CHECK_MILLISECONDS = 1000;

export function nodeNamedIn(sid: string): string | undefined {
  return SID_WITH_NODE.exec(sid)?.[1];
}

export function duplicateSid(): HttpError {
  return new HttpError(409, 'There is a job with that id already.');
}

export class JobList {
  private readonly jobs = new Map<string, Job>();
  private readonly timer = setInterval(() => this.expireAndEvict(), EXPIRY_CHECK_MILLISECONDS).unref();
  private createdCount = 0;

  /** In a cluster, `node` is this node's id. */
  constructor(
    private readonly deletions: DeletionWatch,
    private readonly node: string | undefined,
  ) {}

  get size(): number {
    return this.jobs.size;
  }

  has(sid: string): boolean {
    return this.jobs.has(sid);
  }

  mustBeFree(chosenSid: string): void {
    if (!SID.test(chosenSid) || chosenSid === 'export')
      throw new HttpError(400, 'Invalid id.', 'Use up to 128 letters, digits, ".", "-" and "_".');
    if (this.jobs.has(chosenSid)) throw duplicateSid();
    if (this.node && nodeNamedIn(chosenSid))
      throw new HttpError(400, 'Invalid id.', 'It has the form of the ids that the cluster makes, so choose another.');
  }

  add(start: () => Job, chosenSid: string | undefined): { sid: string; job: Job } {
    if (chosenSid !== undefined) this.mustBeFree(chosenSid);
    const sid = chosenSid ?? this.newSid();
    const job = start();
    this.jobs.set(sid, job);
    if (this.isOverCapacity()) this.expireAndEvict();
    return { sid, job };
  }

  /** Another token's job gets the same 404 as one that does not exist, so that its id is not revealed. */
  get(sid: string, caller: Caller): Job {
    this.deletions.check();
    const job = this.jobs.get(sid);
    if (!job || job.isExpired || !isVisible(job, caller))
      throw new HttpError(404, 'Unknown sid.', this.node && 'If its node has stopped, run the search again.');
    job.touchedAt = Date.now();
    return job;
  }

  visibleTo(caller: Caller): [sid: string, job: Job][] {
    this.deletions.check();
    return [...this.jobs].filter(([, job]) => !job.isExpired && isVisible(job, caller)).reverse();
  }

  remove(sid: string, job: Job): void {
    if (this.jobs.get(sid) !== job) return;
    this.jobs.delete(sid);
    job.discard();
  }

  close(): void {
    clearInterval(this.timer);
    for (const [sid, job] of this.jobs) this.remove(sid, job);
  }

  private newSid(): string {
    const sid = `${Math.floor(Date.now() / 1000)}.${++this.createdCount}${this.node ? `_${this.node}` : ''}`;
    return this.jobs.has(sid) ? this.newSid() : sid;
  }

  private expireAndEvict(): void {
    for (const [sid, job] of this.jobs) if (job.isExpired) this.remove(sid, job);
    for (const [sid, job] of [...this.jobs].sort((a, b) => a[1].touchedAt - b[1].touchedAt)) {
      if (!job.isDone) continue;
      if (!this.isOverCapacity()) return;
      this.remove(sid, job);
    }
  }

  private isOverCapacity(): boolean {
    let [onDisk, inMemory] = [0, 0];
    for (const job of this.jobs.values()) {
      onDisk += job.rows.bytes;
      inMemory += job.bytesInMemory;
    }
    return this.jobs.size > MAX_JOBS || onDisk > MAX_BYTES_OF_ALL_JOBS || inMemory > MAX_MEMORY_OF_ALL_JOBS;
  }
}

function isVisible({ owner }: Job, caller: Caller): boolean {
  return owner.hash === caller.hash || isUnlimited(caller);
}
