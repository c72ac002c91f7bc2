/**
 * A forwarder's writer for one index: events go to a collector, and their checkpoints to a catalog of its own.
 *
 * Invariant: a batch is on disk, with its number, before it is sent, and its checkpoints are committed only once it
 * is acknowledged. So after any crash the very same batch is sent again, and a logidx server knows it by its number.
 */

import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { asBuffer } from '../../base/bytes.js';
import { LogidxError, refuseOption } from '../../base/errors.js';
import { storeError } from '../../base/store-error.js';
import type { Stream } from '../../event/events.js';
import type { EventWriter } from '../../ingest/event-writer.js';
import { CatalogWriter } from '../../store/catalog/catalog-writer.js';
import { readSnapshot } from '../../store/catalog/snapshot.js';
import { DEFAULT_INDEX, type IndexFolder, type StoreFolder } from '../../store/store-folder.js';
import { BatchFolder } from './batch-files.js';
import type { CollectorClient } from './collector-client.js';
import { Dispatcher, type Reporter } from './dispatcher.js';
import { BYTES, EnvelopeMaker } from './envelope.js';

const BATCH_BYTES = 2 * 1024 * 1024;
/** An envelope is about this many times as long as its text. */
const ENVELOPE_GROWTH = 3;

export class Outbox implements EventWriter {
  readonly writerId = 0;
  nextSequence = 0;
  /** New for each run, so that a copied or restored state folder cannot make new events look like repeats. */
  private readonly sender = randomUUID();
  private nextNumber = 0;
  private readonly requests: string[] = [];
  private bytes = 0;
  private readonly checkpoints = new Map<string, object | null>();
  private readonly batches: BatchFolder;
  private readonly dispatcher: Dispatcher;

  private constructor(
    readonly catalog: CatalogWriter,
    private readonly envelopes: EnvelopeMaker,
    collector: CollectorClient,
    reporter: Reporter,
    private readonly unlock: () => void,
  ) {
    this.batches = new BatchFolder(catalog);
    this.dispatcher = new Dispatcher(this.batches, collector, reporter);
  }

  /** First sends what an earlier run left. With no index, events go to the token's default index. */
  static async open(
    state: StoreFolder,
    index: string | undefined,
    collector: CollectorClient,
    reporter: Reporter,
  ): Promise<Outbox> {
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
      const outbox = new Outbox(new CatalogWriter(folder), new EnvelopeMaker(index), collector, reporter, unlock);
      await outbox.catalog.recover();
      outbox.dispatcher.add(...outbox.batches.left());
      await outbox.dispatcher.committed();
      return outbox;
    } catch (error) {
      unlock?.();
      throw storeError(error, 'write', state.path);
    }
  }

  get capacity(): number {
    return Math.ceil((BATCH_BYTES - this.bytes) / ENVELOPE_GROWTH);
  }

  add(bytes: Uint8Array, start: number, end: number, time: number, zone: number, line: number, stream: Stream): void {
    const text = asBuffer(bytes).toString(BYTES, start, end);
    // HEC refuses a blank event.
    if (!/[^ \t\r\n]/.test(text)) return;
    const { requests } = this;
    const envelope = this.envelopes.make(text, time, zone, line, stream);
    const fits =
      requests.length > 0 && requests[requests.length - 1].length + envelope.length <= this.dispatcher.requestBytes;
    if (fits) requests[requests.length - 1] += envelope;
    else requests.push(envelope);
    this.bytes += envelope.length;
    this.nextSequence++;
  }

  setCheckpoint(key: string, value: object | null): void {
    this.checkpoints.set(key, value);
  }

  /** Resolves when the collector has taken all that was added, however long that takes. */
  async flush(): Promise<void> {
    const { sender, dispatcher } = this;
    const requests = this.requests.splice(0).map((envelopes) => ({ sender, number: this.nextNumber++, envelopes }));
    const checkpoints = new Map(this.checkpoints);
    this.bytes = 0;
    this.checkpoints.clear();
    try {
      if (requests.length > 0 || checkpoints.size > 0) dispatcher.add(await this.batches.make(requests, checkpoints));
      await dispatcher.sent();
    } catch (error) {
      throw storeError(error, 'write', this.catalog.index.path);
    }
  }

  roll(): Promise<void> {
    return this.flush();
  }

  /** Resolves when the collector has acknowledged everything too. */
  async finish(): Promise<void> {
    await this.flush();
    await this.dispatcher.committed().catch((error: unknown) => {
      throw storeError(error, 'write', this.catalog.index.path);
    });
  }

  async release(): Promise<void> {
    await this.dispatcher.close();
    this.unlock();
  }
}

async function folderIn(state: StoreFolder, index: string): Promise<IndexFolder> {
  const remedy = 'Give --state a new or empty folder that you may write to.';
  state.index(index);
  try {
    // If they shared checkpoints, a forwarder would skip what was ingested, and an ingest what was forwarded.
    if (!state.exists() || readSnapshot(state).length === 0) return await state.createIndex(index);
  } catch (cause) {
    throw cause instanceof LogidxError ? new LogidxError(cause.code, { message: cause.message, remedy, cause }) : cause;
  }
  return refuseOption(`${state.path} is a store of events.`, remedy);
}
