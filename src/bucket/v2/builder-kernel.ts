/** Loads the WASM module that splits, encodes and indexes events. Each thread has one, and reuses its memory. */

import { WasmModule } from '../../base/wasm.js';
import { KERNEL_BASE64 } from './builder-binary.js';
import { INDEX_SECTIONS } from './index-files.js';
import { SCANNER_IMPORTS } from './scanner-imports.js';

type Global = { readonly value: number };

/** Each export is described where it is defined, in `kernel/` and `terms/kernel/`. */
interface KernelExports {
  readonly OFFSETS: Global;
  readonly TIMES: Global;
  readonly ZONES: Global;
  readonly DELIMITERS: Global;
  readonly HIDING_ROWS: Global;
  readonly VALUE_OFFSETS: Global;
  readonly hidingCount: Global;
  readonly skeletonCount: Global;
  readonly slotCount: Global;
  readonly riceBits: Global;
  sectionAt(section: number): number;
  sectionBytes(section: number): number;
  scratchBuffer(bytes: number): number;

  textBuffer(bytes: number): number;
  splitRows(end: number): void;
  gatherCells(): number;
  cellCount(column: number): number;
  timePattern(column: number): number;
  findValues(column: number): number;

  writeScratch(): void;
  writeSkeletonIds(): void;
  writeColumnIds(column: number): void;
  writeTyped(values: number): number;
  writeLineCounts(values: number): number;
  writeFineDigits(column: number): void;

  clearPostings(capacity: number, seed: number): void;
  usedBytes(): number;
  startUnit(column: number): void;
  indexSkeletons(): void;
  indexValues(column: number, from: number, to: number): void;
  addKey(length: number, events: number): void;
  countSharedTerms(): void;
  startDecodings(row: number): void;
  addDecoding(length: number): void;
  endBlock(): void;

  sortTerms(): void;
  writeTerms(count: number): number;
  writeSlots(): void;
}

const SECTIONS = ['stream', 'skeletons', 'valueText', ...INDEX_SECTIONS] as const;

export const kernel = new WasmModule<KernelExports>(KERNEL_BASE64, SCANNER_IMPORTS);

/** A view of one of the kernel's outputs, valid until it is next called. */
export function section(name: (typeof SECTIONS)[number]): Buffer {
  const number = SECTIONS.indexOf(name);
  const start = kernel.exports.sectionAt(number);
  return kernel.memory.subarray(start, start + kernel.exports.sectionBytes(number));
}

/** Posts a key in the present unit, for this many events. */
export function addKey(key: Uint8Array, events: number): void {
  const at = kernel.exports.scratchBuffer(key.length);
  kernel.memory.set(key, at);
  kernel.exports.addKey(key.length, events);
}
