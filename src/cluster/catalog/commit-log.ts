/**
 * The cluster's catalogs, as one stream of commits. A commit's number is its sequence in the stream.
 *
 * Invariant: NATS takes a commit only on top of the one that its writer saw last. So whatever a writer checked in the
 * catalogs still holds when its commit lands, however long it was stalled in between. Nothing else keeps nodes apart.
 */

import { hash } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { StoredMsg } from '@nats-io/jetstream';
import type { MsgHdrs } from '@nats-io/transport-node';
import { coalesced, serial } from '../../base/async/pacing.js';
import { LogidxError } from '../../base/errors.js';
import { uninterrupted } from '../../base/threads/thread-gate.js';
import { CatalogState, type Change, CommitConflict } from '../../store/catalog/catalog.js';
import { type Blobs, blobNamedIn } from '../nats/blobs.js';
import type { Connection } from '../nats/connection.js';

/** A commit of format 2 may name buckets of any layout, which a node that knows only format 1 would misread. */
const COMMIT_FORMAT = 2;

const STREAM = 'LOGIDX_COMMITS';
const ANY_SUBJECT = 'logidx.commit.*';
const CHANGE_SUBJECT = 'logidx.commit.change';
/** Snapshots have their own subject, so that a node which is too far behind can find the latest. */
const SNAPSHOT_SUBJECT = 'logidx.commit.snapshot';
/** Gives the number of the previous commit, where NATS has skipped a number in between. */
const AFTER_HEADER = 'Logidx-After';

/** The catalog that has no buckets, and whose checkpoints are the cluster's own. No index can have this name. */
export const CLUSTER = '';

export interface IndexChange {
  readonly index: string;
  readonly change?: Change;
  readonly checkpoints?: readonly (readonly [key: string, value: object | null])[];
}

export interface Snapshot {
  /** The last commit that the snapshot includes. */
  readonly commit: number;
  readonly blob: string;
  readonly madeAt: number;
  /** When the previous snapshot was made. The stream keeps the commits since then. */
  readonly keptSince: number;
}

export class CommitLog {
  commit = 0;
  private catalogs = new Map<string, CatalogState>();
  /** The digest of the last commit's message. It is empty if that commit came in a snapshot. */
  private digest = '';
  /** Whether NATS may have lost that commit, and given its number to another. */
  private isInDoubt = false;
  private readonly serially = serial();

  constructor(
    private readonly nats: Connection,
    private readonly blobs: Blobs,
  ) {
    nats.on('reconnect', () => (this.isInDoubt = true));
  }

  /** Applies every commit that was made before the call. */
  readonly catchUp = coalesced(() => this.serially(() => this.readOn()));

  ensure(replicas: number): Promise<void> {
    return this.nats.ensureStream({ name: STREAM, subjects: [ANY_SUBJECT] }, replicas);
  }

  /** How many NATS servers keep the stream; 0 if it has not been made. */
  async replicas(): Promise<number> {
    return (await this.nats.streamInfo(STREAM))?.config.num_replicas ?? 0;
  }

  /** Milliseconds, by NATS's clock. */
  async lastCommittedAt(): Promise<number> {
    return Date.parse((await this.nats.ask(() => this.nats.streams.info(STREAM))).state.last_ts);
  }

  get indexes(): string[] {
    return [...this.catalogs.keys()].filter((name) => name !== CLUSTER);
  }

  catalog(index: string): CatalogState {
    return this.catalogs.get(index) ?? new CatalogState();
  }

  /** One of the cluster's own checkpoints. */
  value<Value>(key: string): Value | undefined {
    return this.catalog(CLUSTER).checkpoints.get(key) as Value | undefined;
  }

  /**
   * `decide` looks at the catalogs, and is called again whenever another commit comes first. To cancel the commit, it
   * returns nothing or throws. After any other failure, the commit may or may not have been made.
   */
  write(
    decide: () => IndexChange | undefined | Promise<IndexChange | undefined>,
    subject = CHANGE_SUBJECT,
  ): Promise<void> {
    return this.serially(async () => {
      for (let last = 0; ; last = await this.lastNumberUsed()) {
        await this.readOn();
        const entry = await decide();
        if (!entry) return;
        const { data, headers } = await this.blobs.wrap('commit', await encode([entry]));
        if (last > this.commit) headers.set(AFTER_HEADER, String(this.commit));
        const options = { headers, expect: { lastSequence: Math.max(last, this.commit) } };
        const stored = await this.nats.compareAndSet(() => this.nats.js.publish(subject, data, options));
        if (stored) return this.apply([entry], stored.seq, digestOf(data, headers));
        this.isInDoubt = true;
      }
    });
  }

  /** Makes a snapshot, and drops the commits of the previous one. A node that is a little behind can still read on. */
  async compact(): Promise<void> {
    const { commit, snapshot: previous } = this;
    const madeAt = Date.now();
    const entries = [...this.catalogs].map(([index, catalog]) => ({
      index,
      change: catalog.asChange(),
      checkpoints: [...catalog.checkpoints],
    }));
    const blob = await this.blobs.put('snapshot', await encode(entries));
    const snapshot: Snapshot = { commit, blob, madeAt, keptSince: previous?.madeAt ?? 0 };
    await this.write(() => {
      if (this.snapshot?.commit !== previous?.commit) throw new CommitConflict();
      return { index: CLUSTER, checkpoints: [['snapshot', snapshot]] };
    }, SNAPSHOT_SUBJECT);
    if (previous) await this.nats.deleteBefore(STREAM, previous.commit + 1, 'oldestFirst');
  }

  get snapshot(): Snapshot | undefined {
    return this.value('snapshot');
  }

  private async readOn(): Promise<void> {
    for (;;) {
      const next = await this.get({ seq: this.commit + 1, next_by_subj: ANY_SUBJECT });
      if (this.isInDoubt) await this.mustStillHaveLast();
      if (!next) return;
      const after = Number(next.header?.get(AFTER_HEADER) || next.seq - 1);
      if (after < this.commit) throw this.loss(`commit ${this.commit}`);
      if (after > this.commit) await this.loadSnapshot();
      else this.apply(await this.entriesIn(next), next.seq, digestOf(next.data, next.header));
    }
  }

  /** NATS 2.9 uses up a number for a message that it refuses at an account's limit. This skips any such numbers. */
  private async lastNumberUsed(): Promise<number> {
    const { state } = await this.nats.ask(() => this.nats.streams.info(STREAM, { deleted_details: true }));
    if (this.commit === 0 && state.messages === 0) return state.last_seq;
    const unused = new Set(state.deleted);
    let last = this.commit;
    while (unused.has(last + 1)) last++;
    return last;
  }

  private async loadSnapshot(): Promise<void> {
    const last = await this.get({ last_by_subj: SNAPSHOT_SUBJECT });
    const snapshot = last && ((await this.entriesIn(last))[0].checkpoints?.[0][1] as Snapshot);
    if (!snapshot || snapshot.commit <= this.commit) throw this.loss(`commit ${this.commit + 1}`);
    const entries = await this.decode(await this.blobs.get(snapshot.blob));
    this.catalogs = new Map();
    this.apply(entries, snapshot.commit, '');
  }

  private apply(entries: readonly IndexChange[], commit: number, digest: string): void {
    this.commit = commit;
    this.digest = digest;
    for (const { index, change = {}, checkpoints = [] } of entries) {
      const catalog = this.catalog(index);
      const put = change.put?.map((bucket) => ({ ...bucket, arrived: bucket.arrived ?? commit }));
      catalog.apply({ ...change, put }, checkpoints);
      this.catalogs.set(index, catalog);
    }
  }

  /** Throws if NATS has lost the last commit that this node applied, since no other node would share its catalog. */
  private async mustStillHaveLast(): Promise<void> {
    if (this.digest) {
      const kept = await this.get({ seq: this.commit, next_by_subj: ANY_SUBJECT });
      // If NATS gives a later commit instead, this one was only dropped for a snapshot.
      if (!kept || (kept.seq === this.commit && digestOf(kept.data, kept.header) !== this.digest))
        throw this.loss('the latest commits');
    }
    this.isInDoubt = false;
  }

  private get(query: { seq: number; next_by_subj: string } | { last_by_subj: string }): Promise<StoredMsg | null> {
    return this.nats.ask(() => this.nats.streams.getMessage(STREAM, query));
  }

  private async entriesIn({ data, header }: StoredMsg): Promise<IndexChange[]> {
    return this.decode(await this.blobs.unwrap(data, header));
  }

  private async decode(bytes: Uint8Array | undefined): Promise<IndexChange[]> {
    if (!bytes) throw this.loss('a part');
    const { format, entries } = JSON.parse((await uninterrupted(() => promisify(gunzip)(bytes))).toString());
    mustKnowFormat(format, COMMIT_FORMAT);
    return entries;
  }

  private loss(what: string): LogidxError {
    return new LogidxError('CATALOG_DAMAGED', {
      message: `NATS at ${this.nats.address} has lost ${what} of the cluster's catalog.`,
      remedy: 'Stop the nodes, and restore its data. docs/cluster.md says what to do with no backup.',
    });
  }
}

export function mustKnowFormat(format: number, latest: number): void {
  if (format >= 1 && format <= latest) return;
  throw new LogidxError('STORE_VERSION', {
    message: `The cluster has format ${format}, and this logidx reads none after format ${latest}.`,
    remedy: 'Upgrade logidx.',
  });
}

function digestOf(data: Uint8Array, headers: MsgHdrs | undefined): string {
  return blobNamedIn(headers) ?? hash('sha1', data);
}

function encode(entries: readonly IndexChange[]): Promise<Buffer> {
  const text = JSON.stringify({ format: COMMIT_FORMAT, entries });
  return uninterrupted(() => promisify(gzip)(text));
}
