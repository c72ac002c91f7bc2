/**
 * Sieves many files in several threads, which take segments in turn and leave their verdicts in shared memory.
 *
 * No thread waits for another. One that needs a segment which is still under way sieves it again, with the same result.
 */

import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import type { Needle } from '../../event/log-files.js';
import { blocksIn, FAILED, HAS_HIT, type Outcome, Sieve } from './sieve.js';
import { BLOCK_BYTES } from './verdicts.js';

export interface SievedFile {
  readonly path: string;
  readonly size: number;
  readonly inode: number;
}

/** All that a thread needs. The typed arrays are shared. */
export interface SharedJob {
  readonly files: readonly SievedFile[];
  readonly needles: readonly Needle[];
  /** The number of the next segment to take. */
  readonly next: Int32Array;
  /** For each segment, `WAITING` or its outcome. */
  readonly states: Uint8Array;
  readonly verdicts: Uint16Array;
}

export interface FileVerdicts {
  readonly verdicts: Uint16Array;
  readonly hasHit: boolean;
}

const SEGMENT_BYTES = 4 * 1024 * 1024;
const WAITING = 0;
const OPEN_FLAGS = constants.O_RDONLY | (constants.O_NONBLOCK ?? 0) | (constants.O_NOCTTY ?? 0);

const segmentsIn = (bytes: number): number => Math.ceil(bytes / SEGMENT_BYTES);

export function newJob(files: readonly SievedFile[], needles: readonly Needle[]): SharedJob {
  const shared = (count: (size: number) => number, width: number): SharedArrayBuffer =>
    new SharedArrayBuffer(files.reduce((sum, { size }) => sum + count(size), 0) * width);
  const next = new Int32Array(new SharedArrayBuffer(4));
  return {
    files,
    needles,
    next,
    states: new Uint8Array(shared(segmentsIn, 1)),
    verdicts: new Uint16Array(shared(blocksIn, 2)),
  };
}

export class SieveJob {
  readonly sieve: Sieve;
  /** For each file, and for the end: the numbers of its first segment and of its first block. */
  private readonly starts = [{ segment: 0, block: 0 }];
  private lastFile = 0;

  constructor(private readonly job: SharedJob) {
    this.sieve = new Sieve(job.needles);
    for (const [i, { size }] of job.files.entries()) {
      const { segment, block } = this.starts[i];
      this.starts.push({ segment: segment + segmentsIn(size), block: block + blocksIn(size) });
    }
  }

  /** Sieves the next segment that no thread has taken. Returns false if there is none. */
  takeNext(): boolean {
    const segment = Atomics.add(this.job.next, 0, 1);
    if (segment >= this.job.states.length) return false;
    while (this.starts[this.lastFile + 1].segment <= segment) this.lastFile++;
    this.sieveSegment(this.lastFile, segment);
    return true;
  }

  /** Undefined if the file could not be sieved. `pause` is awaited between segments. */
  async verdictsOf(file: number, pause: () => Promise<void>): Promise<FileVerdicts | undefined> {
    const { states, verdicts } = this.job;
    const [start, end] = [this.starts[file], this.starts[file + 1]];
    for (let segment = start.segment; segment < end.segment; segment++) {
      while (Atomics.load(states, segment) === WAITING) {
        if (!this.takeNext()) this.sieveSegment(file, segment);
        await pause();
      }
      if (states[segment] === FAILED) return undefined;
    }
    return {
      verdicts: verdicts.subarray(start.block, end.block),
      hasHit: states.subarray(start.segment, end.segment).includes(HAS_HIT),
    };
  }

  stop(): void {
    Atomics.store(this.job.next, 0, this.job.states.length);
  }

  private sieveSegment(file: number, segment: number): void {
    const { files, states, verdicts } = this.job;
    const { path, size, inode } = files[file];
    const from = (segment - this.starts[file].segment) * SEGMENT_BYTES;
    const first = this.starts[file].block + from / BLOCK_BYTES;
    const own = verdicts.subarray(first, first + blocksIn(Math.min(size - from, SEGMENT_BYTES)));
    let descriptor: number | undefined;
    let outcome: Outcome = FAILED;
    try {
      descriptor = openSync(path, OPEN_FLAGS);
      if (fstatSync(descriptor).ino === inode && !isHole(descriptor, from))
        outcome = this.sieve.ofFile(descriptor, size, from, own);
    } catch {
      // The file will be read in full, which reports the error.
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
    Atomics.store(states, segment, outcome);
  }
}

/** A sparse file, such as /var/log/lastlog, may be a terabyte of NULs. */
function isHole(descriptor: number, position: number): boolean {
  const byte = Buffer.alloc(1);
  readSync(descriptor, byte, 0, 1, position);
  return byte[0] === 0;
}
