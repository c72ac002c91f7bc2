/** The loops that decode a bucket, which run in WASM. Their input has had its checksum verified. */

import { WasmModule } from '../../base/wasm.js';
import { KERNEL_BASE64 } from './reader-binary.js';

/** Where a term's events are stored in the tsidx. */
export interface StoredPosting {
  readonly count: number;
  /** The event itself if the count is 1; else where the postings start. */
  readonly at: number;
  readonly bytes: number;
}

export const kernel = new WasmModule<{
  inputBuffer(bytes: number): number;
  outputBuffer(bytes: number): number;
  readPostings(start: number, count: number, eventBits: number): void;
  readColumn(start: number, count: number): number;
  findLineEnds(count: number): void;
  countParts(count: number): void;
  combineSets(operation: number, bytes: number): void;
  countSet(bytes: number): number;
  openBlocks(size: number, postingsAt: number): number;
  soughtText(size: number): number;
  currentTerm(): number;
  nextTerm(): number;
  seekKey(): number;
  seekFitting(place: number, size: number): number;
}>(KERNEL_BASE64);

const POOL_BYTES = 256 * 1024;
let pool = new Uint8Array();
let poolUsed = 0;

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** Copies the input in, and returns where the output will be. */
function prepare(input: Uint8Array, outputBytes: number): number {
  const inputAt = kernel.exports.inputBuffer(input.length);
  const outputAt = kernel.exports.outputBuffer(outputBytes);
  kernel.memory.set(input, inputAt);
  return outputAt;
}

/** Copies output to the pool, and returns its offset there. A new allocation would cost more than the decoding. */
function keep(outputAt: number, bytes: number): number {
  if (poolUsed + bytes > pool.length) {
    pool = Buffer.allocUnsafeSlow(Math.max(bytes, POOL_BYTES));
    poolUsed = 0;
  }
  const at = poolUsed;
  pool.set(new Uint8Array(kernel.memory.buffer, outputAt, bytes), at);
  poolUsed += (bytes + 7) & ~7;
  return at;
}

function keepNumbers(outputAt: number, count: number): Float64Array {
  const at = keep(outputAt, count * 8);
  return new Float64Array(pool.buffer, at, count);
}

/** How many bits it takes to number the events that a set can hold. */
function eventBitsOf(set: Int32Array): number {
  return 32 - Math.clz32(set.length * 32 - 1);
}

export function combineSets(operation: number, set: Int32Array, other: Int32Array): void {
  const outputAt = prepare(bytesOf(other), set.byteLength);
  kernel.memory.set(bytesOf(set), outputAt);
  kernel.exports.combineSets(operation, set.byteLength);
  set.set(new Int32Array(kernel.memory.buffer, outputAt, set.length));
}

export function countSet(set: Int32Array): number {
  prepare(bytesOf(set), 0);
  return kernel.exports.countSet(set.byteLength);
}

/** Adds the events of some terms to a set of the bucket's size. `bytes` are the postings from the offset `start` on. */
export function readPostings(
  bytes: Uint8Array,
  start: number,
  terms: readonly StoredPosting[],
  into: Int32Array,
): void {
  const outputAt = prepare(bytes, into.byteLength);
  kernel.memory.set(bytesOf(into), outputAt);
  for (const { at, count } of terms) kernel.exports.readPostings(at - start, count, eventBitsOf(into));
  into.set(new Int32Array(kernel.memory.buffer, outputAt, into.length));
}

/** Decodes consecutive packed columns, each of `count` numbers. */
export function readColumns(bytes: Uint8Array, columnCount: number, count: number): Float64Array[] {
  const outputAt = prepare(bytes, count * 8);
  const columns: Float64Array[] = [];
  for (let start = 0; columns.length < columnCount; ) {
    start = kernel.exports.readColumn(start, count);
    columns.push(keepNumbers(outputAt, count));
  }
  return columns;
}

/** Where each of the text's `count` lines starts, and where the last one ends. */
export function lineOffsets(text: Uint8Array, count: number): Uint32Array {
  const outputAt = prepare(text, (count + 1) * 4);
  kernel.exports.findLineEnds(count);
  const at = keep(outputAt, (count + 1) * 4);
  return new Uint32Array(pool.buffer, at, count + 1);
}

/** Cuts the events into parts of these sizes, and counts how many of each part are in the set. */
export function countParts(set: Int32Array, sizes: Float64Array): Float64Array {
  const outputAt = prepare(bytesOf(set), sizes.byteLength);
  kernel.memory.set(bytesOf(sizes), outputAt);
  kernel.exports.countParts(sizes.length);
  return keepNumbers(outputAt, sizes.length);
}
