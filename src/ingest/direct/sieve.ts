/** Says which blocks of a text may hold one of some needles, without making lines or events. */

import { readSync } from 'node:fs';
import { asBuffer } from '../../base/bytes.js';
import { WasmModule } from '../../base/wasm.js';
import { addEvent, type EventSet, noEvents } from '../../bucket/event-set.js';
import type { Events } from '../../event/events.js';
import type { Needle } from '../../event/log-files.js';
import { KERNEL_BASE64 } from './sieve-binary.js';
import * as v from './verdicts.js';

interface Kernel {
  textBuffer(): number;
  verdictBuffer(): number;
  needleBuffer(): number;
  escapeBuffer(): number;
  sieve(bytes: number, blockBytes: number, needleCount: number): number;
}

/** Fills `into` from a position of the text, and returns how many bytes there were. */
type Reader = (into: Buffer, position: number) => number;

/** An escape of one of these can start or continue another escape, or a colour code. */
const PARTS_OF_ESCAPES = /[\da-z\\%#\x1b]/i;
/** These are in the UTF-8 of the two letters that fold to ASCII. */
const BYTES_OF_FOLDING_LETTERS = [0x84, 0xc4];

export const [NO_HIT, HAS_HIT, FAILED] = [1, 2, 3] as const;
/** It fails if the file is shorter than it was. */
export type Outcome = typeof NO_HIT | typeof HAS_HIT | typeof FAILED;

export const blocksIn = (bytes: number): number => Math.ceil(bytes / v.BLOCK_BYTES);

export class Sieve {
  private readonly kernel = new WasmModule<Kernel>(KERNEL_BASE64);

  /** With no needles it only counts lines. */
  constructor(readonly needles: readonly Needle[]) {
    const { memory, exports } = this.kernel;
    const escapes = memory.subarray(exports.escapeBuffer(), exports.escapeBuffer() + 256);
    for (let code = 0; code < 0x80; code++)
      if (PARTS_OF_ESCAPES.test(String.fromCharCode(code))) escapes[code] = v.IN_UNICODE;
    for (const byte of BYTES_OF_FOLDING_LETTERS) escapes[byte] = v.IN_PERCENT;
    needles.forEach(({ text, startsWord, endsWord }, i) => {
      const whole = Buffer.from(text);
      const bytes = whole.subarray(0, v.MAX_NEEDLE_BYTES);
      const flags = (startsWord ? v.STARTS_WORD : 0) | (endsWord && bytes.length === whole.length ? v.ENDS_WORD : 0);
      const slot = [bytes.length, flags, ...bytes.map((byte) => byte | 0x20)];
      memory.set(slot, exports.needleBuffer() + i * v.NEEDLE_SLOT_BYTES);
      for (const byte of Buffer.from(text + text.toUpperCase())) {
        escapes[byte] |= v.IN_PERCENT;
        escapes[Math.min(byte, 0x80)] |= v.IN_UNICODE;
      }
    });
  }

  /** A needle that runs past either end of the bytes is not seen. */
  ofBytes(bytes: Buffer, blockBytes = v.BLOCK_BYTES): Uint16Array {
    const verdicts = new Uint16Array(Math.ceil(bytes.length / blockBytes));
    this.judge((into, position) => bytes.copy(into, 0, position), bytes.length, 0, verdicts, blockBytes);
    return verdicts;
  }

  /** The events that may hold a needle. */
  ofEvents({ text, offsets, count }: Events): EventSet {
    const verdicts = this.ofBytes(asBuffer(text).subarray(0, offsets[count]), v.FINE_BLOCK_BYTES);
    const candidates = noEvents(count);
    for (let block = 0, i = 0; block < verdicts.length; block++) {
      if (!(verdicts[block] & v.HIT)) continue;
      while (offsets[i + 1] <= block * v.FINE_BLOCK_BYTES) i++;
      for (let j = i; j < count && offsets[j] < (block + 1) * v.FINE_BLOCK_BYTES; j++) addEvent(candidates, j);
    }
    return candidates;
  }

  /** Judges the blocks of a file of this size, from an offset on. */
  ofFile(descriptor: number, size: number, from: number, verdicts: Uint16Array): Outcome {
    return this.judge((into, position) => readSync(descriptor, into, 0, into.length, position), size, from, verdicts);
  }

  private judge(read: Reader, size: number, from: number, verdicts: Uint16Array, blockBytes = v.BLOCK_BYTES): Outcome {
    const { memory, exports } = this.kernel;
    const text = exports.textBuffer();
    const found = new Uint16Array(memory.buffer, exports.verdictBuffer(), v.PIECE_BYTES / blockBytes);
    const end = Math.min(from + verdicts.length * blockBytes, size);
    let outcome: Outcome = NO_HIT;
    for (let at = from; at < end; at += v.PIECE_BYTES) {
      const bytes = Math.min(v.PIECE_BYTES, end - at);
      const before = Math.min(at, v.EDGE_BYTES);
      const after = Math.min(size - at - bytes, v.EDGE_BYTES);
      memory.fill(0, text - v.EDGE_BYTES, text).fill(0, text + bytes, text + bytes + 2 * v.EDGE_BYTES);
      const into = memory.subarray(text - before, text + bytes + after);
      if (read(into, at - before) < into.length) return FAILED;
      if (exports.sieve(bytes, blockBytes, this.needles.length)) outcome = HAS_HIT;
      verdicts.set(found.subarray(0, Math.ceil(bytes / blockBytes)), (at - from) / blockBytes);
    }
    return outcome;
  }
}
