/**
 * Sends the batches of one index in order, one request at a time, while earlier ones await acknowledgement.
 *
 * Invariant: a batch's checkpoints are committed only once it and all before it are acknowledged or saved as refused.
 */

import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BatchFolder, OutboxBatch, Request } from './batch-files.js';
import { Channel } from './channel.js';
import { type CollectorClient, Outage } from './collector-client.js';
import { describeEnvelope, forSplunk, linesOf } from './envelope.js';

const MIN_BACKOFF_MILLISECONDS = 100;
const MAX_BACKOFF_MILLISECONDS = 5000;
const POLL_MILLISECONDS = 250;
const MAX_WAITING_BATCHES = 1000;
const MAX_WAITING_BYTES = 64 * 1024 * 1024;
/** Some versions of Splunk accept at most a million bytes. A longer event is sent in a request of its own. */
const REQUEST_BYTES = 900_000;
/** If the ids restart twice within this time, they come from several servers behind a load balancer. */
const RESTART_MILLISECONDS = 10_000;

export interface Reporter {
  say(message: string): void;
  onRefused(message: string): void;
}

export class Dispatcher {
  /** The target size of a request. It is lowered when the collector rejects one as too large. */
  requestBytes = REQUEST_BYTES;
  private readonly batches: OutboxBatch[] = [];
  /** The batches that have fewer events left to send than their files say. They are saved when sending stops. */
  private readonly changed = new Set<OutboxBatch>();
  private readonly channel = new Channel();
  private readonly progress = new EventEmitter();
  private running: Promise<void> | undefined;
  private failure: { readonly error: unknown } | undefined;
  private isClosed = false;
  private maxWaiting = Number.POSITIVE_INFINITY;
  private restartedAt = Number.NEGATIVE_INFINITY;
  private nextPoll = 0;
  private outageMessage: string | undefined;
  private backoffMilliseconds = MIN_BACKOFF_MILLISECONDS;

  constructor(
    private readonly folder: BatchFolder,
    private readonly collector: CollectorClient,
    private readonly reporter: Reporter,
  ) {}

  add(...batches: OutboxBatch[]): void {
    this.batches.push(...batches);
    this.progress.emit('wake');
    if (this.batches.length > 0 && !this.failure) this.running ??= this.run();
  }

  /** Resolves when the collector has taken all that was added, and there is room for more to await acknowledgement. */
  sent(): Promise<void> {
    return this.until(() => {
      const { batches } = this;
      const requests = batches.flatMap((batch) => batch.requests);
      const bytes = requests.reduce((sum, { envelopes }) => sum + envelopes.length, 0);
      return !this.nextUnsent() && batches.length < MAX_WAITING_BATCHES && bytes < MAX_WAITING_BYTES;
    });
  }

  /** Resolves when all that was added has been acknowledged and committed, however long that takes. */
  committed(): Promise<void> {
    return this.until(() => this.batches.length === 0);
  }

  /** Stops sending. Unacknowledged batches stay on disk for the next run. */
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
        } while (this.batches.length > 0 && !this.isClosed);
      } finally {
        for (const batch of this.changed) await this.folder.save(batch);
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
    // Splunk refuses events while too many acknowledgements are unread, so one call's failure must not skip the other.
    const pollOutage = waiting.size > 0 && performance.now() >= this.nextPoll ? await outageOf(this.poll()) : undefined;
    const next = waiting.size < this.maxWaiting ? this.nextUnsent() : undefined;
    const postOutage = next && (await outageOf(this.post(...next)));
    if (postOutage?.isInDoubt) this.channel.noteUnanswered();

    while (this.batches[0]?.requests.length === 0) {
      await this.folder.commit(this.batches[0]);
      this.changed.delete(this.batches[0]);
      this.batches.shift();
    }
    const outage = postOutage ?? pollOutage;
    if (outage) await this.backOff(outage.message);
    else if (!next && waiting.size > 0) await this.waitForPoll();
  }

  private nextUnsent(): [OutboxBatch, Request] | undefined {
    for (const batch of this.batches)
      for (const request of batch.requests) if (!this.channel.waiting.has(request)) return [batch, request];
    return undefined;
  }

  private async post(batch: OutboxBatch, request: Request): Promise<void> {
    const answer = await this.collector.post(request, this.channel.name);
    if (answer.kind === 'taken') return this.onAccepted(batch, request, answer.ackId);

    const lines = linesOf(request.envelopes);
    const partOf = (some: readonly string[]): Request => ({ ...request, envelopes: some.join('') });
    // A logidx server deduplicates by sender and number, so the first half is sent under a new sender name.
    const halvesOf = (some: readonly string[]): Request[] => {
      const half = some.length >> 1;
      return [{ ...partOf(some.slice(0, half)), sender: randomUUID() }, partOf(some.slice(half))];
    };
    if (answer.kind === 'split') {
      if (lines.length === 1) {
        await this.refuse(lines[0], answer.reason);
        return this.replace(batch, request, []);
      }
      if (answer.isTooLarge) this.requestBytes = Math.min(this.requestBytes, request.envelopes.length / 2);
      this.replace(batch, request, halvesOf(lines));
      // Save the split first. After a crash, resending the whole would duplicate a half that was already stored.
      return this.folder.save(batch);
    }

    // Clamp the number, because one beyond the end would make the same request be resent for ever.
    const refused = answer.refused === undefined ? undefined : Math.min(answer.refused, lines.length - 1);
    if (refused !== undefined) await this.refuse(lines.splice(refused, 1)[0], answer.reason);
    const taken = partOf(lines.slice(0, answer.taken));
    const rest = lines.slice(answer.taken);
    // Halving the rest keeps the bytes sent from growing quadratically with the number of refused events.
    this.replace(batch, request, [taken, ...(answer.taken > 0 ? halvesOf(rest) : [partOf(rest)])]);
    if (taken.envelopes !== '') this.onAccepted(batch, taken, answer.ackId);
  }

  private onAccepted(batch: OutboxBatch, request: Request, ackId: number | undefined): void {
    if (ackId === undefined) {
      this.onStored(batch, request);
      return;
    }
    if (!this.channel.add(request, ackId) || this.maxWaiting === 1) return;
    const isLoadBalanced = performance.now() - this.restartedAt < RESTART_MILLISECONDS;
    this.restartedAt = performance.now();
    if (isLoadBalanced) this.maxWaiting = 1;
    this.reporter.say(
      isLoadBalanced
        ? `${this.collector.url} seems to be several servers, so batches go one at a time. Give its load balancer sticky sessions.`
        : `${this.collector.url} seems to have restarted. What it had not acknowledged is sent again.`,
    );
  }

  private async poll(): Promise<void> {
    const { channel, collector } = this;
    if (channel.dropOverdue()) throw new Outage(`${collector.url} has not acknowledged a batch in five minutes.`);
    const waiting = [...channel.waiting.values()].map(({ id }) => id);
    const ids = await collector.acknowledged(waiting, channel.name);
    this.nextPoll = performance.now() + POLL_MILLISECONDS;
    if (!ids) {
      channel.waiting.clear();
      throw new Outage(`${collector.url} cannot say whether it has the latest batches.`);
    }
    const acknowledged = new Set<number | undefined>(ids);
    for (const batch of this.batches)
      for (const request of batch.requests.filter((one) => acknowledged.has(channel.waiting.get(one)?.id)))
        this.onStored(batch, request);
  }

  private onStored(batch: OutboxBatch, request: Request): void {
    this.channel.waiting.delete(request);
    this.replace(batch, request, []);
    if (this.outageMessage) this.reporter.say(`${this.collector.url} is taking events again.`);
    this.outageMessage = undefined;
    this.backoffMilliseconds = MIN_BACKOFF_MILLISECONDS;
  }

  private replace(batch: OutboxBatch, request: Request, parts: readonly Request[]): void {
    batch.requests.splice(batch.requests.indexOf(request), 1, ...parts.filter(({ envelopes }) => envelopes !== ''));
    this.changed.add(batch);
  }

  private async refuse(envelope: string, reason: string): Promise<void> {
    const { folder, collector, reporter } = this;
    await folder.keepRefused(forSplunk(envelope));
    reporter.onRefused(
      `${collector.url} refuses ${describeEnvelope(envelope)} (${reason}). It is kept in ${folder.refusedPath}.`,
    );
  }

  private async backOff(outageMessage: string): Promise<void> {
    const { signal } = this.collector;
    signal.throwIfAborted();
    if (outageMessage !== this.outageMessage)
      this.reporter.say(`${outageMessage} It will be tried again until it works.`);
    this.outageMessage = outageMessage;
    // Add jitter, so that forwarders which lost the server together do not all retry together.
    await sleep(this.backoffMilliseconds * (0.5 + Math.random() / 2), undefined, { signal }).catch(() =>
      signal.throwIfAborted(),
    );
    this.backoffMilliseconds = Math.min(this.backoffMilliseconds * 2, MAX_BACKOFF_MILLISECONDS);
  }

  /** Waits until the next poll is due, or until there is more to send. */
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
