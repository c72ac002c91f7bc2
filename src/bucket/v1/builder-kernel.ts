/** Loads the WASM module that tokenizes and deflates text for a roll. Each thread has one, and reuses its memory. */

import { crc32 } from 'node:zlib';
import { copyShared } from '../../base/bytes.js';
import { WasmModule } from '../../base/wasm.js';
import { classOf, foldCase } from '../../terms/tokenizer.js';
import { KERNEL_BASE64 } from './builder-binary.js';
import { CRC_FOLD_BYTES } from './layout.js';

/** Each function is described where it is defined, in `kernel/` and `terms/kernel/`. */
interface KernelExports {
  reset(room: number): void;
  usedBytes(): number;
  textBuffer(bytes: number): number;
  offsetBuffer(count: number): number;
  scratchBuffer(bytes: number): number;
  addEvents(count: number): number;
  addDecoding(length: number): void;
  addKey(length: number, count: number): number;
  sortTerms(eventBits: number): void;
  writeTerms(count: number): number;
  sectionAt(section: number): number;
  sectionBytes(section: number): number;
  deflateInput(bytes: number): number;
  countLineFeeds(bytes: number): number;
  deflate(bytes: number): number;
  deflateOutput(): number;
  foldForCrc(text: number, bytes: number): number;
}

function describeCodePoint(codePoint: number): number {
  return ((foldCase(String.fromCodePoint(codePoint)).codePointAt(0) as number) << 2) | classOf(codePoint);
}

export const kernel = new WasmModule<KernelExports>(KERNEL_BASE64, { unicode: { describeCodePoint } });

export interface Deflated {
  /** Raw deflate data that ends with a full flush, valid until the kernel is next called. */
  readonly data: Buffer;
  readonly lineFeeds: number;
  /** The text's CRC-32. */
  readonly crc: number;
}

/** zlib inverts the initial value of a CRC, so this starts its register at zero. */
const ZERO_REGISTER = 0xffffffff;

/** The text must not be empty. */
export function deflate(text: Uint8Array): Deflated {
  const { exports } = kernel;
  const input = exports.deflateInput(text.length);
  copyShared(text, kernel.memory, input);
  const lineFeeds = exports.countLineFeeds(text.length);
  const bytes = exports.deflate(text.length);
  const folded = text.length > CRC_FOLD_BYTES ? exports.foldForCrc(input, text.length) : undefined;
  const crc =
    folded === undefined
      ? crc32(text)
      : crc32(kernel.memory.subarray(input + folded, input + text.length), ZERO_REGISTER);
  return { data: Buffer.from(kernel.memory.buffer, exports.deflateOutput(), bytes), lineFeeds, crc };
}
