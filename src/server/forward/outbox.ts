/**
 * A forwarder's writer for one index: events go to a collector, and their checkpoints to a catalog of its own.
 *
 * Invariant: a parcel is on disk, with its number, before it is sent, and its checkpoints are committed only once it
 * is acknowledged. So after any crash the very same parcel is sent again, and a logidx server knows it by its number.
 */

import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { asBuffer } from '../../base/bytes.js';
import { LogidxError } from '../../base/errors.js';
import { readWholeFile, replaceFile, unlessMissing } from '../../base/file-system.js';
import type { Stream } from '../../events/events.js';
import type { EventWriter } from '../../ingest/event-writer.js';
import { CatalogWriter } from '../../store/catalog-writer.js';
import { readSnapshot } from '../../store/snapshot.js';
import { storeError } from '../../store/store-error.js';
import { DEFAULT_INDEX, type IndexFolder, type StoreFolder } from '../../store/store-folder.js';
import type { CollectorClient } from './collector-client.js';
import { BYTES, EnvelopeMaker } from './envelope.js';

const PARCEL_FILE = 'parcel';
const PARCEL_BYTES = 2 * 1024 * 1024;
/** Some versions of Splunk take no more than a million. A longer event goes by itself. */
const REQUEST_BYTES = 900_000;
/** An envelope is about this many times as long as its text. */
const ENVELOPE_GROWTH = 3;

/** Its file is this as JSON, in Latin-1. */
interface Parcel {
  readonly sender: string;
  /** Of its first request. */
  readonly number: number;
  readonly requests: readonly string[];
  /** As UTF-8, since a path may hold any character. */
  readonly checkpoints: string;
}

export class Outbox implements EventWriter {
  readonly writerId = 0;
  readonly bucketsWritten = 0;
  nextSequence = 0;
  /** New for each run, so that a state folder that was copied or restored cannot make new events pass for repeats. */
  private readonly sender = randomUUID();
  private nextNumber = 0;
  private requests: string[] = [];
  private bytes = 0;
  private readonly checkpoints = new Map<string, object | null>();

  private constructor(
    readonly catalog: CatalogWriter,
    private readonly envelopes: EnvelopeMaker,
    private readonly collector: CollectorClient,
    private readonly unlock: () => void,
  ) {}

  /** Sends what an earlier run left. With no index, the token's own is used. */
  static async open(state: StoreFolder, index: string | undefined, collector: CollectorClient): Promise<Outbox> {
    let unlock: (() => void) | undefined;
    try {
      const folder = await folderIn(state, index ?? DEFAULT_INDEX);
      unlock = state.files.tryLock(join(folder.path, 'forward.lock'));
      if (!unlock) {
        throw new LogidxError('STORE_BUSY', {
          message: `Another forwarder is using ${state.path}.`,
          remedy: 'Give all the paths to one forwarder, or give this one a folder of its own with --state DIR.',
        });
      }
      const outbox = new Outbox(new CatalogWriter(folder), new EnvelopeMaker(index), collector, unlock);
      await outbox.catalog.recover();
      const left = unlessMissing(() => readWholeFile(state.files, join(folder.path, PARCEL_FILE)));
      if (left) await outbox.send(JSON.parse(left.toString(BYTES)));
      return outbox;
    } catch (error) {
      unlock?.();
      throw storeError(error, 'write', state.path);
    }
  }

  get room(): number {
    return Math.ceil((PARCEL_BYTES - this.bytes) / ENVELOPE_GROWTH);
  }

  expect(): void {}
  begin(): void {}
  end(): void {}

  add(bytes: Uint8Array, start: number, end: number, time: number, zone: number, line: number, stream: Stream): void {
    const text = asBuffer(bytes).toString(BYTES, start, end);
    // HEC refuses a blank event.
    if (!/[^ \t\r\n]/.test(text)) return;
    const { requests } = this;
    const envelope = this.envelopes.make(text, time, zone, line, stream);
    const fits = requests.length > 0 && requests[requests.length - 1].length + envelope.length <= REQUEST_BYTES;
    if (fits) requests[requests.length - 1] += envelope;
    else requests.push(envelope);
    this.bytes += envelope.length;
    this.nextSequence++;
  }

  setCheckpoint(key: string, value: object | null): void {
    this.checkpoints.set(key, value);
  }

  /** Resolves when all that was added has been acknowledged, however long that takes. */
  async flush(): Promise<void> {
    const { sender, nextNumber: number, requests, catalog } = this;
    if (requests.length === 0 && this.checkpoints.size === 0) return;
    const checkpoints = Buffer.from(JSON.stringify([...this.checkpoints])).toString(BYTES);
    const parcel: Parcel = { sender, number, requests, checkpoints };
    this.nextNumber += requests.length;
    this.requests = [];
    this.bytes = 0;
    this.checkpoints.clear();
    try {
      await replaceFile(
        catalog.index.files,
        catalog.index.path,
        PARCEL_FILE,
        Buffer.from(JSON.stringify(parcel), BYTES),
      );
      await this.send(parcel);
    } catch (error) {
      throw storeError(error, 'write', catalog.index.path);
    }
  }

  roll(): Promise<void> {
    return this.flush();
  }

  finish(): Promise<void> {
    return this.flush();
  }

  async release(): Promise<void> {
    this.unlock();
  }

  private async send({ sender, number, requests, checkpoints }: Parcel): Promise<void> {
    const { index } = this.catalog;
    for (const [i, envelopes] of requests.entries())
      await this.collector.deliver(envelopes, { sender, number: number + i });
    await this.catalog.write({ checkpoints: JSON.parse(Buffer.from(checkpoints, BYTES).toString()) });
    index.files.remove(join(index.path, PARCEL_FILE));
  }
}

async function folderIn(state: StoreFolder, index: string): Promise<IndexFolder> {
  const remedy = 'Give --state a new or empty folder that you may write to.';
  state.index(index);
  try {
    // Sharing a store's checkpoints, a forwarder would pass over what was ingested, and an ingest what was sent.
    if (!state.exists() || readSnapshot(state).length === 0) return await state.createIndex(index);
  } catch (cause) {
    throw cause instanceof LogidxError ? new LogidxError(cause.code, { message: cause.message, remedy, cause }) : cause;
  }
  throw new LogidxError('BAD_OPTION', { message: `${state.path} is a store of events.`, remedy });
}
