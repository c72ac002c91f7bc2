/**
 * The sorted keys of a bucket, front-coded in blocks, under a directory that can be searched without being parsed.
 *
 * A *place* is an event in layout 1, and a unit in layout 2. Many terms are in one place, once. Such an entry is
 * 24 bits, lowest first, and then the key's suffix:
 *
 *   1 bit    set
 *   2 bits   how many bytes it shares with the key before, less 1
 *   3 bits   the size of the suffix, less 1
 *   18 bits  the place
 *
 * Any other entry:
 *
 *   u8      lengths  a clear bit, the shared bytes in 3 bits, and the size of the suffix in 4;
 *                    for 7 or 15 the number follows as a varint
 *   bytes   suffix
 *   varint  sizes    for a term of one event, 2 * place + 1. Else 8 * bytes + 2 * (count - 1) for a count of
 *                    2 to 4, or 8 * bytes and then the count. `bytes` is the size of its postings, which follow those
 *                    of the term before; or 0, then where an earlier term's postings start and their size
 *
 * The directory has three u32 for each block and for the end: where its entries, its postings and its first key
 * start. Those keys follow. `../v2/kernel/entries.ts` writes all this, and `kernel/terms.ts` reads the entries.
 */

import type { Term, TokenShape } from '../reader.js';
import { DIRECTORY_ROW_BYTES, INFIX, PREFIX, SUFFIX } from './layout.js';
import { kernel, type StoredPosting } from './reader-kernel.js';

export class Directory {
  constructor(
    private readonly bytes: Buffer,
    readonly blockCount: number,
  ) {}

  entriesAt(block: number): number {
    return this.bytes.readUInt32LE(block * DIRECTORY_ROW_BYTES);
  }

  postingsAt(block: number): number {
    return this.bytes.readUInt32LE(block * DIRECTORY_ROW_BYTES + 4);
  }

  /** The only block that can hold `key`: the last whose first key is not after it. */
  blockFor(key: Uint8Array): number {
    const keysAt = (this.blockCount + 1) * DIRECTORY_ROW_BYTES;
    const keyAt = (block: number): number => keysAt + this.bytes.readUInt32LE(block * DIRECTORY_ROW_BYTES + 8);
    let low = 0;
    for (let high = this.blockCount - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if (this.bytes.compare(key, 0, key.length, keyAt(middle), keyAt(middle + 1)) <= 0) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

const POSITIONS = { prefix: PREFIX, suffix: SUFFIX, infix: INFIX } as const;

/** Steps through the entries of consecutive blocks. The kernel has its state, so a new cursor ends the last. */
export class LexiconCursor {
  constructor(blocks: Uint8Array, postingsAt: number) {
    const at = kernel.exports.openBlocks(blocks.length, postingsAt);
    kernel.memory.set(blocks, at);
  }

  /** Keys must be asked for in order. */
  find(key: Uint8Array): StoredPosting | undefined {
    seek(key);
    return kernel.exports.seekKey() === 0 ? currentTerm() : undefined;
  }

  /** Yields the terms from the first key that is not before `first`. */
  *terms(first: Uint8Array, shape?: TokenShape): Generator<Term & StoredPosting> {
    const { seekKey, seekFitting, nextTerm } = kernel.exports;
    seek(first);
    let hasTerm = seekKey() >= 0;
    if (shape) seek(shape.text);
    for (; hasTerm && (!shape || seekFitting(POSITIONS[shape.position], shape.size ?? 0)); hasTerm = nextTerm() === 1)
      yield currentTerm();
  }
}

function seek(text: Uint8Array): void {
  const at = kernel.exports.soughtText(text.length);
  kernel.memory.set(text, at);
}

/** It holds no key of its own, since a wildcard may keep millions of terms as postings. */
class StoredTerm implements Term, StoredPosting {
  constructor(
    readonly count: number,
    readonly at: number,
    readonly bytes: number,
  ) {}

  get key(): Buffer {
    const term = kernel.exports.currentTerm();
    const start = kernel.memory.readUInt32LE(term);
    return kernel.memory.subarray(start, start + kernel.memory.readUInt32LE(term + 4));
  }
}

function currentTerm(): StoredTerm {
  const term = kernel.exports.currentTerm();
  const { memory } = kernel;
  return new StoredTerm(memory.readUInt32LE(term + 8), memory.readUInt32LE(term + 12), memory.readUInt32LE(term + 16));
}
