/**
 * Deflate (RFC 1951), tuned for logs: blocks with their own Huffman codes, then a full flush.
 *
 * zlib took a fifth of an ingest's time at its fastest levels, and the quicker libraries cannot end with a flush.
 */

import { Region } from '../../../base/kernel/region';
import { CODE_SHIFT, LENGTH_MASK, makeCodes } from './huffman';
import {
  clearHistory,
  DISTANCE_COUNTS,
  DISTANCE_MASK,
  DISTANCE_SHIFT,
  EXTRA_SHIFT,
  findSteps,
  MAX_COPY,
  MIN_COPY,
  parsedTo,
  SYMBOL_MASK,
} from './matches';

const BLOCK_BYTES: usize = 64 * 1024;
const END_OF_BLOCK: u32 = 256;
const LITERAL_CODES: u32 = 286;
const DISTANCE_CODES: u32 = 30;
const LENGTH_CODES: u32 = 19;
const REPEAT_FEW_ZEROS: u32 = 17;
const REPEAT_MANY_ZEROS: u32 = 18;
const LENGTH_ORDER: usize = memory.data<u8>([16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]);

/** Each table holds counts first, and later codes. Distances follow literals, as they do in a block's header. */
const LITERALS: usize = memory.data((LITERAL_CODES + DISTANCE_CODES) << 2, 16);
const DISTANCES: usize = LITERALS + (LITERAL_CODES << 2);
const LENGTHS: usize = memory.data(LENGTH_CODES << 2, 16);
/** Tables by a step's symbol and by its distance code. They hold counts first, and later codes with extra bits. */
const BY_SYMBOL: usize = memory.data(512 << 2, 16);
const BY_DISTANCE: usize = memory.data(32 << 3, 16);

const input = new Region();
const stepRegion = new Region();
const output = new Region();
/** The bits of the last byte, which is not full yet. */
let pending: u64 = 0;
let pendingBits: u32 = 0;

export function deflateInput(bytes: usize): usize {
  return input.reserve(bytes);
}

export function deflateOutput(): usize {
  return output.start;
}

/** Deflates the input, which is not empty, and returns the size of the output. */
export function deflate(bytes: usize): usize {
  const end = input.start + bytes;
  const steps = stepRegion.reserve(BLOCK_BYTES << 2);
  output.clear();
  clearHistory();
  for (let from = input.start; from < end; from = parsedTo) {
    const stepsEnd = findSteps(input.start, from, min(from + BLOCK_BYTES, end), end, steps);
    output.reserve((stepsEnd - steps) * 2 + 1024);
    makeBlockCodes(steps, stepsEnd);
    writeHeader();
    writeSteps(steps, stepsEnd);
    putCode(LITERALS, END_OF_BLOCK);
  }
  // A flush is an empty stored block.
  put(0, 3);
  put(0, -pendingBits & 7);
  put(0xffff0000, 32);
  return output.size;
}

function put(value: u32, bits: u32): void {
  pending |= (value as u64) << (pendingBits as u64);
  pendingBits += bits;
  store<u64>(output.start + output.size, pending);
  output.size += pendingBits >> 3;
  pending >>= (pendingBits & ~7) as u64;
  pendingBits &= 7;
}

function putCode(table: usize, symbol: u32): void {
  const code = load<u32>(table + (symbol << 2));
  put(code >> CODE_SHIFT, code & LENGTH_MASK);
}

function increase(entry: usize, count: u32): void {
  store<u32>(entry, load<u32>(entry) + count);
}

/** The number of extra bits in a copy's length code. `length` is the copy's length less `MIN_COPY`. */
function extraBitsOf(length: u32): u32 {
  return length === MAX_COPY - MIN_COPY ? 0 : 29 - clz(length | 4);
}

function literalCodeOf(length: u32): u32 {
  return length === MAX_COPY - MIN_COPY ? 285 : 257 + extraBitsOf(length) * 4 + (length >> extraBitsOf(length));
}

function makeBlockCodes(steps: usize, stepsEnd: usize): void {
  memory.fill(BY_SYMBOL, 0, 512 << 2);
  for (let at = steps; at < stepsEnd; at += 4) increase(BY_SYMBOL + ((load<u32>(at) & SYMBOL_MASK) << 2), 1);
  memory.copy(LITERALS, BY_SYMBOL, 256 << 2);
  memory.fill(LITERALS + (256 << 2), 0, (LITERAL_CODES - 256) << 2);
  increase(LITERALS + (END_OF_BLOCK << 2), 1);
  for (let length: u32 = 0; length < 256; length++) {
    increase(LITERALS + (literalCodeOf(length) << 2), load<u32>(BY_SYMBOL + ((256 + length) << 2)));
  }
  memory.copy(DISTANCES, DISTANCE_COUNTS + 4, DISTANCE_CODES << 2);
  makeCodes(LITERALS, LITERAL_CODES, 15);
  makeCodes(DISTANCES, DISTANCE_CODES, 15);

  memory.copy(BY_SYMBOL, LITERALS, 256 << 2);
  for (let length: u32 = 0; length < 256; length++) {
    const code = load<u32>(LITERALS + (literalCodeOf(length) << 2));
    const extra = length & ((1 << extraBitsOf(length)) - 1);
    const withExtra = code + (extra << (CODE_SHIFT + (code & LENGTH_MASK))) + extraBitsOf(length);
    store<u32>(BY_SYMBOL + ((256 + length) << 2), withExtra);
  }
  // An entry for a distance is two u32: its code, and the code's length including its extra bits.
  for (let number: u32 = 0; number < DISTANCE_CODES; number++) {
    const code = load<u32>(DISTANCES + (number << 2));
    store<u32>(BY_DISTANCE + ((number + 1) << 3), code);
    store<u32>(BY_DISTANCE + ((number + 1) << 3), (code & LENGTH_MASK) + max<u32>(number >> 1, 1) - 1, 4);
  }
}

function writeHeader(): void {
  memory.fill(LENGTHS, 0, LENGTH_CODES << 2);
  eachLength(false);
  makeCodes(LENGTHS, LENGTH_CODES, 7);
  put(0b100, 3);
  put(LITERAL_CODES - 257, 5);
  put(DISTANCE_CODES - 1, 5);
  put(LENGTH_CODES - 4, 4);
  for (let i: u32 = 0; i < LENGTH_CODES; i++) {
    put(load<u32>(LENGTHS + ((load<u8>(LENGTH_ORDER + i) as usize) << 2)) & LENGTH_MASK, 3);
  }
  eachLength(true);
}

/** Counts or writes the symbols that encode the code lengths in a block's header. */
function eachLength(writes: bool): void {
  const count = LITERAL_CODES + DISTANCE_CODES;
  for (let i: u32 = 0; i < count; ) {
    let zeros: u32 = 0;
    while (i + zeros < count && zeros < 138 && load<u32>(LITERALS + ((i + zeros) << 2)) === 0) zeros++;
    const length = load<u32>(LITERALS + (i << 2)) & LENGTH_MASK;
    const symbol = zeros >= 11 ? REPEAT_MANY_ZEROS : zeros >= 3 ? REPEAT_FEW_ZEROS : length;
    i += zeros >= 3 ? zeros : 1;
    if (!writes) {
      increase(LENGTHS + (symbol << 2), 1);
      continue;
    }
    putCode(LENGTHS, symbol);
    if (zeros >= 11) put(zeros - 11, 7);
    else if (zeros >= 3) put(zeros - 3, 3);
  }
}

/** A literal is written as a copy with a distance of no bits, so the loop never branches. */
function writeSteps(steps: usize, stepsEnd: usize): void {
  let out = output.start + output.size;
  let word = pending;
  let bits = pendingBits as u64;
  for (let at = steps; at < stepsEnd; at += 4) {
    const step = load<u32>(at);
    const symbol = (step & SYMBOL_MASK) << 2;
    const distance = ((step >> DISTANCE_SHIFT) & DISTANCE_MASK) << 3;
    const symbolBits = load<u8>(symbol, BY_SYMBOL) as u64;
    const distanceCode = load<u32>(distance, BY_DISTANCE);
    const afterSymbol = (distanceCode >> CODE_SHIFT) | ((step >> EXTRA_SHIFT) << distanceCode);
    word |= (((load<u32>(symbol, BY_SYMBOL) >> CODE_SHIFT) as u64) | ((afterSymbol as u64) << symbolBits)) << bits;
    bits += symbolBits + (load<u32>(distance, BY_DISTANCE + 4) as u64);
    store<u64>(out, word);
    out += (bits >> 3) as usize;
    word >>= bits & 56;
    bits &= 7;
  }
  output.size = out - output.start;
  pending = word;
  pendingBits = bits as u32;
}
