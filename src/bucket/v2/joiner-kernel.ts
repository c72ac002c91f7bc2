/** Loads the WASM module that indexes a joined bucket. Each join has its own instance, whose memory is freed with it. */

import { WasmModule } from '../../base/wasm.js';
import { INDEX_SECTIONS, type IndexSection, type SlotSizes } from './index-files.js';
import { KERNEL_BASE64 } from './joiner-binary.js';
import { SCANNER_IMPORTS } from './scanner-imports.js';

/** Each export is described where it is defined, in `kernel/` and `terms/kernel/`. */
interface JoinerExports extends SlotSizes {
  sectionAt(section: number): number;
  sectionBytes(section: number): number;
  expectKeys(count: number): void;

  addLexicon(entriesBytes: number, postingsBytes: number, firstUnit: number): number;
  startTerms(): void;
  joinTerms(count: number): number;

  clearPostings(capacity: number, seed: number): void;
  textBuffer(bytes: number): number;
  openUnit(): void;
  scan(length: number): void;
  passOver(length: number): void;
  keepIds(unit: number): void;
  countDistinctIds(seed: number): number;
  joinSlots(distinct: number, unitCount: number): void;
}

export class JoinerKernel extends WasmModule<JoinerExports> {
  constructor() {
    super(KERNEL_BASE64, SCANNER_IMPORTS);
  }

  /** A view of one of the outputs, valid until the kernel is next called. */
  section(name: IndexSection): Buffer {
    const number = INDEX_SECTIONS.indexOf(name);
    const start = this.exports.sectionAt(number);
    return this.memory.subarray(start, start + this.exports.sectionBytes(number));
  }

  /** Copies a text to where the kernel scans it, and returns its length. */
  putText(text: Uint8Array): number {
    const at = this.exports.textBuffer(text.length);
    this.memory.set(text, at);
    return text.length;
  }
}
