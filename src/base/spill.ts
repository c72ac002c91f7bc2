/** A temporary file for data that does not fit in memory. It is unlinked at once, so not even a crash leaves it. */

import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { LogidxError, reasonOf } from './errors.js';
import { requirePackage } from './package.js';

// Loaded on first use, because most searches spill nothing.
const v8 = (): typeof import('node:v8') => requirePackage('node:v8');
const tmpdir = (): string => requirePackage<typeof import('node:os')>('node:os').tmpdir();

export class Spill {
  private readonly descriptor: number;
  private size = 0;

  constructor() {
    this.descriptor = guarded(() => {
      const folder = mkdtempSync(join(tmpdir(), 'logidx-'));
      const descriptor = openSync(join(folder, 'spill'), 'w+', 0o600);
      rmSync(folder, { recursive: true });
      return descriptor;
    });
  }

  /** Stores anything that `structuredClone` could copy, and returns a function that reads it back. */
  put<T>(value: T): () => T {
    const bytes = v8().serialize(value);
    const { length } = bytes;
    const position = this.size;
    this.size += length;
    guarded(() => {
      for (let done = 0; done < length; )
        done += writeSync(this.descriptor, bytes, done, length - done, position + done);
    });
    return this.loader(position, length);
  }

  /** This is a separate method, because a closure made in `put` would keep the serialised bytes in memory. */
  private loader<T>(position: number, length: number): () => T {
    return () => {
      const bytes = Buffer.allocUnsafeSlow(length);
      guarded(() => readSync(this.descriptor, bytes, 0, length, position));
      return v8().deserialize(bytes);
    };
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

function guarded<T>(work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new LogidxError('STORE_IO', {
      message: `The results do not fit in memory, and cannot be kept in ${tmpdir()}: ${reasonOf(cause)}.`,
      remedy: 'Point TMPDIR at a disk with room, or narrow the search.',
      cause,
    });
  }
}
