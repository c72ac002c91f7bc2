/**
 * Sends the parcels of one index, a request at a time and in order, while earlier ones await acknowledgement.
 *
 * Invariant: a parcel's checkpoints are committed only when it and all before it are acknowledged or kept as refused.
 */

import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Channel } from './channel.js';
import { type CollectorClient, Outage } from './collector-client.js';
import { describeEnvelope, forSplunk, linesOf } from './envelope.js';
import type { Parcel, ParcelFolder, Request } from './parcels.js';

const FIRST_PAUSE_MILLISECONDS = 100;
const LONGEST_PAUSE_MILLISECONDS = 5000;
const POLL_MILLISECONDS = 250;
const MAX_WAITING_PARCELS = 1000;
const MAX_WAITING_BYTES = 64 * 1024 * 1024;
/** Some versions of Splunk take no more than a million. A longer event goes by itself. */
const REQUEST_BYTES = 900_000;
/** Ids that start again twice in this time come from several servers, and not from a restart. */
const RESTART_MILLISECONDS = 10_000;

export interface Reporter {
  say(message: string): void;
  onRefused(message: string): void;
}

export class Dispatcher {
  /** How large a request should be. It falls when one proves too large. */
  requestBytes = REQUEST_BYTES;
  private readonly parcels: Parcel[] = [];
  /** Those that have fewer events left to send than their files say. */
  private readonly changed = new Set<Parcel>();
  private readonly channel = new Channel();
  private readonly progress = new EventEmitter();
  private running: Promise<void> | undefined;
  private failure: { readonly error: unknown } | undefined;
  private isClosed = false;
  private maxWaiting = Number.POSITIVE_INFINITY;
  private restartedAt = Number.NEGATIVE_INFINITY;
  private nextPoll = 0;
  private trouble: string | undefined;
  private pause = FIRST_PAUSE_MILLISECONDS;

  constructor(
    private readonly folder: ParcelFolder,
    private readonly collector: CollectorClient,
    private readonly reporter: Reporter,
  ) {}

  add(...parcels: Parcel[]): void {
    this.parcels.push(...parcels);
    this.progress.emit('wake');
    if (this.parcels.length > 0 && !this.failure) this.running ??= this.run();
  }

  /** Resolves when the collector has taken all that was added, and there is room for more to await acknowledgement. */
  sent(): Promise<void> {
    return this.until(() => {
      const { parcels } = this;
      const requests = parcels.flatMap((parcel) => parcel.requests);
      const bytes = requests.reduce((sum, { envelopes }) => sum + envelopes.length, 0);
      return !this.nextUnsent() && parcels.length < MAX_WAITING_PARCELS && bytes < MAX_WAITING_BYTES;
    });
  }

  /** Resolves when all that was added has been acknowledged and committed, however long that takes. */
  committed(): Promise<void> {
    return this.until(() => this.parcels.length === 0);
  }

  /** What has not been acknowledged stays on disk for the next run. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.running;
  }

  private async until(isDone: () => boolean): Promise<void> {
    while (!this.failure && !isDone()) await once(this.progress, 'step');
    if (this.failure) throw this.failure.error;
  }

  private async run(): Promise<void> {
    try {
      try {
        do {
          await this.step();
          this.progress.emit('step');
        } while (this.parcels.length > 0 && !this.isClosed);
      } finally {
        for (const parcel of this.changed) await this.folder.save(parcel);
      }
    } catch (error) {
      this.failure = { error };
      this.progress.emit('step');
    }
    this.running = undefined;
    if (!this.isClosed) this.add();
  }

  private async step(): Promise<void> {
    const { waiting } = this.channel;
    // Splunk refuses events while too many acknowledgements are unread, so neither call may hold up the other.
    const pollOutage = waiting.size > 0 && performance.now() >= this.nextPoll ? await outageOf(this.poll()) : undefined;
    const next = waiting.size < this.maxWaiting ? this.nextUnsent() : undefined;
    const postOutage = next && (await outageOf(this.post(...next)));
    if (postOutage?.isInDoubt) this.channel.noteUnanswered();

    while (this.parcels[0]?.requests.length === 0) {
      await this.folder.commit(this.parcels[0]);
      this.changed.delete(this.parcels[0]);
      this.parcels.shift();
    }
    const outage = postOutage ?? pollOutage;
    if (outage) await this.backOff(outage.message);
    else if (!next && waiting.size > 0) await this.waitForPoll();
  }

  private nextUnsent(): [Parcel, Request] | undefined {
    for (const parcel of this.parcels)
      for (const request of parcel.requests) if (!this.channel.waiting.has(request)) return [parcel, request];
    return undefined;
  }

  private async post(parcel: Parcel, request: Request): Promise<void> {
    const answer = await this.collector.post(request, this.channel.name);
    if (answer.kind === 'taken') return this.noteTaken(parcel, request, answer.ackId);

    const lines = linesOf(request.envelopes);
    const partOf = (some: readonly string[]): Request => ({ ...request, envelopes: some.join('') });
    // A logidx server knows one batch by each number, so the first half goes under a name of its own.
    const halvesOf = (some: readonly string[]): Request[] => {
      const half = some.length >> 1;
      return [{ ...partOf(some.slice(0, half)), sender: randomUUID() }, partOf(some.slice(half))];
    };
    if (answer.kind === 'split') {
      if (lines.length === 1) {
        await this.refuse(lines[0], answer.reason);
        return this.replace(parcel, request, []);
      }
      if (answer.isTooLarge) this.requestBytes = Math.min(this.requestBytes, request.envelopes.length / 2);
      this.replace(parcel, request, halvesOf(lines));
      // After a crash, the whole must not follow a half that was stored.
      return this.folder.save(parcel);
    }

    // A number beyond the request would have it sent again for ever.
    const refused = answer.refused === undefined ? undefined : Math.min(answer.refused, lines.length - 1);
    if (refused !== undefined) await this.refuse(lines.splice(refused, 1)[0], answer.reason);
    const taken = partOf(lines.slice(0, answer.taken));
    const rest = lines.slice(answer.taken);
    // Halves keep the bytes that are sent from growing with the square of the refusals.
    this.replace(parcel, request, [taken, ...(answer.taken > 0 ? halvesOf(rest) : [partOf(rest)])]);
    if (taken.envelopes !== '') this.noteTaken(parcel, taken, answer.ackId);
  }

  private noteTaken(parcel: Parcel, request: Request, ackId: number | undefined): void {
    if (ackId === undefined) {
      this.noteStored(parcel, request);
      return;
    }
    if (!this.channel.add(request, ackId) || this.maxWaiting === 1) return;
    const isBalanced = performance.now() - this.restartedAt < RESTART_MILLISECONDS;
    this.restartedAt = performance.now();
    if (isBalanced) this.maxWaiting = 1;
    this.reporter.say(
      isBalanced
        ? `${this.collector.url} seems to be several servers, so batches go one at a time. Give its load balancer sticky sessions.`
        : `${this.collector.url} seems to have restarted. What it had not acknowledged is sent again.`,
    );
  }

  private async poll(): Promise<void> {
    const { channel, collector } = this;
    if (channel.dropOverdue()) throw new Outage(`${collector.url} has not acknowledged a batch in five minutes.`);
    const ids = await collector.acknowledged(
      [...channel.waiting.values()].map(({ id }) => id),
      channel.name,
    );
    this.nextPoll = performance.now() + POLL_MILLISECONDS;
    if (!ids) {
      channel.waiting.clear();
      throw new Outage(`${collector.url} cannot say whether it has the latest batches.`);
    }
    const acknowledged = new Set<number | undefined>(ids);
    for (const parcel of this.parcels)
      for (const request of parcel.requests.filter((one) => acknowledged.has(channel.waiting.get(one)?.id)))
        this.noteStored(parcel, request);
  }

  private noteStored(parcel: Parcel, request: Request): void {
    this.channel.waiting.delete(request);
    this.replace(parcel, request, []);
    if (this.trouble) this.reporter.say(`${this.collector.url} is taking events again.`);
    this.trouble = undefined;
    this.pause = FIRST_PAUSE_MILLISECONDS;
  }

  private replace(parcel: Parcel, request: Request, parts: readonly Request[]): void {
    parcel.requests.splice(parcel.requests.indexOf(request), 1, ...parts.filter(({ envelopes }) => envelopes !== ''));
    this.changed.add(parcel);
  }

  private async refuse(envelope: string, reason: string): Promise<void> {
    const { folder, collector, reporter } = this;
    await folder.keepRefused(forSplunk(envelope));
    reporter.onRefused(
      `${collector.url} refuses ${describeEnvelope(envelope)} (${reason}). It is kept in ${folder.refusedPath}.`,
    );
  }

  private async backOff(trouble: string): Promise<void> {
    const { signal } = this.collector;
    signal.throwIfAborted();
    if (trouble !== this.trouble) this.reporter.say(`${trouble} It will be tried again until it works.`);
    this.trouble = trouble;
    // Forwarders that lost the server together should not all come back together.
    await sleep(this.pause * (0.5 + Math.random() / 2), undefined, { signal }).catch(() => signal.throwIfAborted());
    this.pause = Math.min(this.pause * 2, LONGEST_PAUSE_MILLISECONDS);
  }

  /** Ends early if there is more to send. */
  private async waitForPoll(): Promise<void> {
    const timer = setTimeout(() => this.progress.emit('wake'), Math.max(this.nextPoll - performance.now(), 1));
    await once(this.progress, 'wake');
    clearTimeout(timer);
  }
}

async function outageOf(call: Promise<void>): Promise<Outage | undefined> {
  try {
    await call;
    return undefined;
  } catch (error) {
    if (error instanceof Outage) return error;
    throw error;
  }
}
