/** Drives the WASM kernel, which indexes a bucket's events with no JavaScript string or object per token. */

import { KERNEL_BASE64 } from './kernel-binary.js';
import { decodedStages } from './stages.js';
import { classOf, foldCase } from './tokenizer.js';

interface KernelExports {
  readonly memory: { readonly buffer: ArrayBuffer };
  reset(expectedEvents: number, expectedTerms: number, expectedHits: number): void;
  textBuffer(bytes: number): number;
  lengthBuffer(count: number): number;
  scratchBuffer(bytes: number): number;
  internKey(length: number): number;
  clearSharedTerms(): void;
  addSharedTerm(term: number): void;
  addEvents(count: number): number;
  addStage(length: number): void;
  countTerms(): number;
  countHits(): number;
  finish(): number;
  eventNumbers(): number;
  hashKey(length: number): void;
}

// Node has WebAssembly, but TypeScript declares it only among the browser's types.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: KernelExports };
};

/** Views of the kernel's memory, valid until the next `Indexer` is made in this thread. */
export interface InvertedTerms {
  readonly count: number;
  /** `ENTRY_WORDS` numbers a term, in key order. */
  readonly entries: Uint32Array;
  /** Holds each key: a u16 length at its entry's `KEY_AT`, then its bytes. */
  readonly memory: Buffer;
  /** The rising event numbers of each term, up to its entry's `EVENTS_END`. */
  readonly events: Uint32Array;
}

export const ENTRY_WORDS = 4;
export const HASH_LOW = 0;
export const HASH_HIGH = 1;
export const KEY_AT = 2;
export const EVENTS_END = 3;

/** Past either of these a bucket is closed early, so that text made only of ids takes no more memory than any. */
const MAX_TERMS = 1_000_000;
const MAX_HITS = 8_000_000;

export interface Hash {
  readonly low: number;
  readonly high: number;
}

let instance: KernelExports | undefined;
let memory: Buffer = Buffer.alloc(0);

function kernel(): KernelExports {
  const describeCodePoint = (codePoint: number): number =>
    ((foldCase(String.fromCodePoint(codePoint)).codePointAt(0) as number) << 2) | classOf(codePoint);
  instance ??= new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(KERNEL_BASE64, 'base64')), {
    unicode: { describeCodePoint },
  }).exports;
  return instance;
}

/** Growing the memory empties every earlier view of it. */
function currentMemory(): Buffer {
  if (memory.length === 0) memory = Buffer.from(kernel().memory.buffer);
  return memory;
}

function putInScratch(bytes: Uint8Array): number {
  const at = kernel().scratchBuffer(bytes.length + 8);
  currentMemory().set(bytes, at);
  return at;
}

export function hashKey(key: Uint8Array): Hash {
  const at = putInScratch(key);
  kernel().hashKey(key.length);
  return { low: memory.readUInt32LE(at), high: memory.readUInt32LE(at + 4) };
}

/** Collects the terms of one bucket. A thread has one kernel, so it must finish with one indexer before the next. */
export class Indexer {
  private readonly kernel = kernel();
  private loaded: { text: Buffer; offsets: Uint32Array; next: number } = {
    text: memory,
    offsets: new Uint32Array(),
    next: 0,
  };

  constructor(expectedEvents: number) {
    // A tenth more than the limits, since they are checked between slices.
    this.kernel.reset(expectedEvents, MAX_TERMS * 1.1, MAX_HITS * 1.1);
  }

  get isFull(): boolean {
    return this.kernel.countTerms() >= MAX_TERMS || this.kernel.countHits() >= MAX_HITS;
  }

  /** The number of a key that is not found in text, such as a source's. Some event must then be given it. */
  intern(key: Uint8Array): number {
    putInScratch(key);
    return this.kernel.internKey(key.length);
  }

  /** Copies events `from..to` into the kernel. Event `i` is `text[offsets[i]..offsets[i + 1])`, less its line feed. */
  load(text: Buffer, offsets: Uint32Array, from: number, to: number): void {
    const textAt = this.kernel.textBuffer(offsets[to] - offsets[from]);
    const lengthsAt = this.kernel.lengthBuffer(to - from);
    text.copy(currentMemory(), textAt, offsets[from], offsets[to]);
    const lengths = new Uint32Array(memory.buffer, lengthsAt, to - from);
    for (let i = from; i < to; i++) lengths[i - from] = offsets[i + 1] - offsets[i];
    this.loaded = { text, offsets, next: from };
  }

  /** Indexes the next `count` of the loaded events, each with these interned terms besides those of its text. */
  addLoaded(count: number, sharedTerms: readonly number[]): void {
    const { loaded } = this;
    this.kernel.clearSharedTerms();
    for (const term of sharedTerms) this.kernel.addSharedTerm(term);
    for (const end = loaded.next + count; loaded.next < end; ) {
      const added = this.kernel.addEvents(end - loaded.next);
      loaded.next += Math.abs(added);
      if (added < 0)
        this.addStages(loaded.text.toString('utf8', loaded.offsets[loaded.next - 1], loaded.offsets[loaded.next] - 1));
    }
  }

  private addStages(text: string): void {
    for (const stage of decodedStages(text)) {
      const at = this.kernel.scratchBuffer(stage.length * 3);
      this.kernel.addStage(currentMemory().write(stage, at));
    }
  }

  finish(): InvertedTerms {
    const entriesAt = this.kernel.finish();
    const count = this.kernel.countTerms();
    const { buffer } = currentMemory();
    return {
      count,
      entries: new Uint32Array(buffer, entriesAt, count * ENTRY_WORDS),
      memory,
      events: new Uint32Array(buffer, this.kernel.eventNumbers(), this.kernel.countHits()),
    };
  }
}
