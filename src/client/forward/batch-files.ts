/**
 * The files in which a forwarder keeps events from when it reads them until they are acknowledged. Each is JSON in
 * Latin-1, and is named `parcel-N`, in the order of reading.
 */

import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readWholeFile, replaceFile } from '../../base/file-system.js';
import type { CatalogWriter } from '../../store/catalog/catalog-writer.js';
import type { IdempotencyKey } from '../../wire/hec.js';
import { BYTES } from './envelope.js';

/** Version 0.1.0 had one file, with no number. */
const BATCH_FILE = /^parcel(?:-(\d+))?$/;
const REFUSED_FILE = 'refused.ndjson';

/** The body of one request, with the idempotency key by which a logidx server recognises a repeat. */
export interface Request extends IdempotencyKey {
  /** One envelope a line. */
  readonly envelopes: string;
}

export interface OutboxBatch {
  readonly name: string;
  /** The requests that have not been acknowledged. */
  readonly requests: Request[];
  /** JSON, as UTF-8, since a path may hold any character. */
  readonly checkpoints: string;
}

/** A batch as version 0.1.0 wrote it. The number is that of its first request. */
interface FirstBatch extends IdempotencyKey {
  readonly requests: readonly string[];
  readonly checkpoints: string;
}

export class BatchFolder {
  private nextNumber = 1;

  constructor(private readonly catalog: CatalogWriter) {}

  get refusedPath(): string {
    return join(this.catalog.index.path, REFUSED_FILE);
  }

  /** The batches that an earlier run left, oldest first. All must be committed before another is made. */
  left(): OutboxBatch[] {
    const { files, path } = this.catalog.index;
    const numberOf = (name: string): number => Number(BATCH_FILE.exec(name)?.[1] ?? 0);
    const names = files.list(path).filter((name) => BATCH_FILE.test(name));
    return names
      .sort((a, b) => numberOf(a) - numberOf(b))
      .map((name) => {
        const saved: Omit<OutboxBatch, 'name'> | FirstBatch = JSON.parse(
          readWholeFile(files, join(path, name)).toString(BYTES),
        );
        const requests =
          'sender' in saved
            ? saved.requests.map((envelopes, i) => ({ sender: saved.sender, number: saved.number + i, envelopes }))
            : saved.requests;
        return { name, requests, checkpoints: saved.checkpoints };
      });
  }

  async make(requests: Request[], changes: ReadonlyMap<string, object | null>): Promise<OutboxBatch> {
    const checkpoints = Buffer.from(JSON.stringify([...changes])).toString(BYTES);
    const batch = { name: `parcel-${this.nextNumber++}`, requests, checkpoints };
    await this.save(batch);
    return batch;
  }

  save({ name, requests, checkpoints }: OutboxBatch): Promise<void> {
    const { files, path } = this.catalog.index;
    return replaceFile(files, path, name, Buffer.from(JSON.stringify({ requests, checkpoints }), BYTES));
  }

  /** Moves the checkpoints past a batch's events, and removes its file. */
  async commit({ name, checkpoints }: OutboxBatch): Promise<void> {
    const { files, path } = this.catalog.index;
    await this.catalog.commit({ checkpoints: JSON.parse(Buffer.from(checkpoints, BYTES).toString()) });
    files.remove(join(path, name));
    // If a power cut brought this file back after a later one had gone, it would move the checkpoints back.
    await files.syncFolder(path);
  }

  /** Saves an event that the collector refused. The checkpoint will pass it, so this may be its only copy. */
  keepRefused(envelope: string): Promise<void> {
    return appendFile(this.refusedPath, envelope, { encoding: BYTES, mode: 0o600, flush: true });
  }
}
