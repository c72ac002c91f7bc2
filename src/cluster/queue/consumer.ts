/**
 * Turns the messages of some partitions into buckets, until it is told to stop or anything fails. What it has read and
 * not committed is still in the queue, so the next consumer, on any node, simply begins at the queue's first message.
 */

import { join } from 'node:path';
import { serial } from '../../base/async/pacing.js';
import { BatchWriter } from '../../server/intake/batch-writer.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { MAX_BUCKET_BYTES } from '../../store/write/bucket-size.js';
import type { BuildPool } from '../../store/write/build-pool.js';
import { IndexWriter } from '../../store/write/index-writer.js';
import type { Cluster } from '../cluster.js';
import { positionsIn } from './backlog.js';
import { ConsumerCatalog } from './consumer-catalog.js';
import { CutSchedule } from './cut-schedule.js';
import { type Message, positionKey } from './queue.js';
import { writerIds } from './writer-ids.js';

const ROLE = 'cluster';
/** An idle writer is dropped after this long, since it holds the memory of its largest bucket. */
const IDLE_WRITER_MILLISECONDS = 60_000;
/** Most buckets here are cut long before they fill, and there may be one for each of many indexes. */
const RESERVED_BYTES = 64 * 1024;

export interface ConsumerContext {
  readonly cluster: Cluster;
  readonly store: StoreFolder;
  readonly pool: BuildPool;
  onRepeat(): void;
  warn(message: string): void;
}

interface Target {
  readonly catalog: ConsumerCatalog;
  readonly batches: BatchWriter;
  usedAt: number;
}

export class Consumer {
  private readonly targets = new Map<string, Target>();
  private readonly serially = serial();
  private readonly ending = new AbortController();
  private failure: unknown;
  /** What has been read since the last cut: each partition's last message, and the blobs and spilled objects of all. */
  private lastRead = new Map<number, number>();
  private blobs: string[] = [];
  private objects: string[] = [];
  private bytes = 0;
  /** The partitions whose last message came from S3. */
  private readonly spilled = new Set<number>();
  private readonly schedule = new CutSchedule();
  private timer: NodeJS.Timeout | undefined;
  private timerAt = Number.POSITIVE_INFINITY;
  private committed: Promise<void> = Promise.resolve();
  private readonly writerIds: AsyncGenerator<number, never>;

  constructor(
    private readonly context: ConsumerContext,
    private readonly partitions: readonly number[],
  ) {
    this.writerIds = writerIds(context.cluster.log);
  }

  /** Once the signal aborts, the consumer commits what it has read, and this resolves. */
  async run(signal: AbortSignal): Promise<void> {
    const { queue, log } = this.context.cluster;
    const stop = AbortSignal.any([signal, this.ending.signal]);
    const read = async (partition: number): Promise<void> => {
      for await (const message of queue.read(partition, stop)) await this.step(() => this.add(message));
      this.ending.abort();
    };
    await log.catchUp();
    await Promise.all(this.partitions.map((partition) => read(partition).catch((error) => this.fail(error))));
    await this.step(() => this.cut());
    clearTimeout(this.timer);
    await this.committed;
    await Promise.all([...this.targets.values()].map(({ batches }) => batches.writer.release()));
    if (this.failure) throw this.failure;
  }

  /** Cuts sooner, because a search waits for these messages: one sequence for each of the cluster's partitions. */
  hurry(sequences: readonly number[]): void {
    for (const partition of this.partitions) this.schedule.noteAwaited(partition, sequences[partition]);
    this.setTimer();
  }

  private step(work: () => Promise<void>): Promise<void> {
    return this.serially(() => (this.failure ? undefined : work().catch((error) => this.fail(error))));
  }

  private fail(error: unknown): void {
    this.failure ??= error;
    this.ending.abort();
  }

  private async add(message: Message): Promise<void> {
    const { partition, index, position, receipt, followsGap, blob } = message;
    if (message.isSpilled) this.spilled.add(partition);
    else if (this.spilled.delete(partition)) {
      // Searches take the commit of a stream's first message to mean that all before it have been committed.
      await this.cut();
      await this.committed;
      if (this.failure) return;
    }
    const target = this.targets.get(index) ?? (await this.open(index));
    const { catalog, batches } = target;
    target.usedAt = performance.now();
    this.lastRead.set(partition, position.sequence);
    if (blob) this.blobs.push(blob);
    this.objects.push(...message.spentObjects);
    if (!catalog.holds(message)) {
      // Trimming always leaves a committed message, so a gap before any other means a loss.
      if (followsGap && !this.followsCommitted(message))
        await this.warnOfLoss(message, `messages of partition ${partition}, unless it refused them for want of room`);
      batches.writer.setCheckpoint(positionKey(partition), position);
      const inside = batches.isNew(receipt) ? await message.batches() : [];
      if (!inside) await this.warnOfLoss(message, `a large batch of events for index ${index}`);
      for (const batch of inside ?? []) {
        if (batches.add(batch)) this.bytes += batch.textBytes;
        else this.context.onRepeat();
      }
    }
    this.schedule.noteRead(partition, position.sequence, performance.now());
    if (batches.isFull || this.bytes >= MAX_BUCKET_BYTES) return this.cut();
    this.setTimer();
  }

  private followsCommitted({ partition, position }: Message): boolean {
    return positionsIn(this.context.cluster.log, partition).some(({ sequence }) => sequence === position.sequence - 1);
  }

  private setTimer(): void {
    const { dueAt } = this.schedule;
    if (dueAt === undefined || dueAt >= this.timerAt || this.failure) return;
    clearTimeout(this.timer);
    this.timerAt = dueAt;
    this.timer = setTimeout(() => void this.cutWhenFree(), Math.max(dueAt - performance.now(), 0));
  }

  /** Waits for the last commit, while reading goes on. So a consumer that is behind makes fewer, larger buckets. */
  private async cutWhenFree(): Promise<void> {
    const { timer } = this;
    await this.committed;
    await this.step(async () => (this.timer === timer ? this.cut() : undefined));
  }

  /** Warns of a loss, unless another node has committed the missing message, which is the usual reason for a gap. */
  private async warnOfLoss({ partition, index }: Message, what: string): Promise<void> {
    const { log, nats } = this.context.cluster;
    await this.committed;
    await log.catchUp();
    this.targets.get(index)?.catalog.mustBeUnmoved(positionKey(partition));
    this.context.warn(`NATS at ${nats.address} has lost ${what}.`);
  }

  private async open(name: string): Promise<Target> {
    const { cluster, store, pool } = this.context;
    const index = await store.createIndex(name);
    const staging = join(index.path, 'staging', ROLE);
    store.files.remove(staging);
    store.files.makeFolder(staging);
    const { value: writerId } = await this.writerIds.next();
    const catalog = new ConsumerCatalog(index, cluster);
    const sizes = { bucketBytes: MAX_BUCKET_BYTES, reservedBytes: RESERVED_BYTES };
    const writer = new IndexWriter(catalog, { role: ROLE, pool, writerId, ...sizes });
    const target: Target = { catalog, batches: new BatchWriter(writer), usedAt: performance.now() };
    this.targets.set(name, target);
    return target;
  }

  /** Starts a bucket for each index that has events. It waits only for the previous cut's commits. */
  private async cut(): Promise<void> {
    const { lastRead, blobs, objects, committed: earlier } = this;
    clearTimeout(this.timer);
    [this.timer, this.timerAt] = [undefined, Number.POSITIVE_INFINITY];
    [this.lastRead, this.blobs, this.objects, this.bytes] = [new Map(), [], [], 0];
    if (lastRead.size === 0) return;
    const now = performance.now();
    this.schedule.noteCut(now);
    const commits = [earlier];
    const idle = [...this.targets].filter(
      ([, { batches, usedAt }]) => !batches.writer.hasUnflushed && usedAt < now - IDLE_WRITER_MILLISECONDS,
    );
    for (const { batches } of this.targets.values()) {
      await batches.roll();
      commits.push(batches.writer.flush().catch((error) => this.fail(error)));
    }
    this.committed = Promise.all(commits)
      .then(() => (this.failure ? undefined : this.release(lastRead, blobs, objects)))
      .catch((error) => this.fail(error));
    await earlier;
    for (const [name] of idle) this.targets.delete(name);
  }

  private async release(
    lastRead: ReadonlyMap<number, number>,
    blobs: readonly string[],
    objects: readonly string[],
  ): Promise<void> {
    const { cluster } = this.context;
    await Promise.all([...lastRead].map(([partition, sequence]) => cluster.queue.trim(partition, sequence)));
    for (const blob of blobs) await cluster.blobs.remove(blob);
    for (const name of objects) await cluster.spill.remove(name);
  }
}
