/**
 * bzip2, decoded a block at a time with unbzip2-stream's block decoder. That package's stream class decodes all the
 * blocks that it holds at once, which is unsafe: forty bytes can expand to a block of 45 MB.
 */

import { createContext, Script } from 'node:vm';
import { requirePackage } from '../../base/package.js';
import { concatenatedStreams } from './concatenated.js';
import { corrupt, cutShort, TruncatedError } from './errors.js';
import type { Input } from './input.js';

type ReadBits = (count: number | null) => number;

interface Library {
  /** Returns the block size, in units of 100,000. */
  header(bits: ReadBits): number;
  /** Returns the stream's checksum so far, or null at its end. Throws if a checksum is wrong. */
  decompress(bits: ReadBits, put: (byte: number) => void, work: Int32Array, size: number, sum: number): number | null;
}

interface Block {
  readonly chunks: Buffer[];
  readonly checksum: number | null;
  readonly endBit: number;
}

/** The block size, then the magic of a block or of the stream's end. Text can spell "BZh9", but not what follows. */
const START = /^BZh[1-9](?:1AY&SY.{4}[\0-\x07]|\x17rE8P\x90)/s;
const HEADER_BYTES = 4;
const SIZE_UNIT = 100_000;
const OUTPUT_BYTES = 64 * 1024;
/** Only decoding a block reveals its length. Nearly all blocks fit in the first size, and none exceeds the second. */
const LOOK_AHEAD_BYTES = [1024 * 1024, 3 * 1024 * 1024];
/** A block takes under a second, but some damage sends the decoder into an endless loop. */
const BLOCK_MILLISECONDS = 5000;

export const bzip2 = concatenatedStreams({
  name: 'bzip2',
  magics: ['BZh'],
  allowsTrailingBytes: true,
  confirm: (head) => START.test(head.toString('latin1', 0, 16)),
  async open() {
    const decoder = new Decoder(requirePackage<Library>('unbzip2-stream/lib/bzip2.js'));
    return (input) => decoder.stream(input);
  },
});

class Decoder {
  private readonly work = new Int32Array(9 * SIZE_UNIT);
  private size = 0;

  constructor(private readonly library: Library) {}

  async *stream(input: Input): AsyncGenerator<Buffer, boolean> {
    const header = await input.takeExactly(HEADER_BYTES, 'bzip2');
    this.size = guarded(() => this.library.header(new Bits(header, 0).read)) * SIZE_UNIT;
    for (let checksum = 0, startBit = 0; ; ) {
      const block = await this.nextBlock(input, startBit, checksum);
      await input.skip(block.endBit >> 3);
      yield* block.chunks;
      if (block.checksum === null) return true;
      checksum = block.checksum;
      startBit = block.endBit & 7;
    }
  }

  private async nextBlock(input: Input, startBit: number, checksum: number): Promise<Block> {
    for (const length of LOOK_AHEAD_BYTES) {
      const bytes = await input.peek(length);
      try {
        return guarded(() => this.decode(new Bits(bytes, startBit), checksum));
      } catch (error) {
        if (!(error instanceof TruncatedError) || bytes.length < length) throw error;
      }
    }
    throw corrupt('bzip2', 'a block does not end');
  }

  private decode(bits: Bits, before: number): Block {
    const chunks: Buffer[] = [];
    let chunk = Buffer.allocUnsafe(OUTPUT_BYTES);
    let length = 0;
    const put = (byte: number): void => {
      chunk[length++] = byte;
      if (length < OUTPUT_BYTES) return;
      chunks.push(chunk);
      chunk = Buffer.allocUnsafe(OUTPUT_BYTES);
      length = 0;
    };
    const checksum = this.library.decompress(bits.read, put, this.work, this.size, before);
    chunks.push(chunk.subarray(0, length));
    return { chunks, checksum, endBit: bits.position };
  }
}

class Bits {
  constructor(
    private readonly bytes: Buffer,
    public position: number,
  ) {}

  /** Returns the next `count` bits, highest first. `null` skips to the next byte boundary. */
  readonly read: ReadBits = (count) => {
    const end = this.position + (count ?? -this.position & 7);
    if (end > this.bytes.length * 8) throw cutShort('bzip2');
    let value = 0;
    for (let at = this.position; at < end; at++) value = (value << 1) | ((this.bytes[at >> 3] >> (~at & 7)) & 1);
    this.position = end;
    return value;
  };
}

let withTimeLimit: (<T>(action: () => T) => T) | undefined;

/** Reports the decoder's failure as corruption. A timeout is retried, since a suspended process times out too. */
function guarded<T>(action: () => T, tries = 2): T {
  try {
    withTimeLimit ??= timeLimiter();
    return withTimeLimit(action);
  } catch (error) {
    if (error instanceof TruncatedError) throw error;
    const hasTimedOut = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    if (hasTimedOut && tries > 1) return guarded(action, tries - 1);
    throw corrupt('bzip2', 'a block is not valid');
  }
}

/** A script's time limit is Node's only way to interrupt a synchronous call. */
function timeLimiter(): <T>(action: () => T) => T {
  const script = new Script('action()');
  const context = createContext();
  return (action) => {
    context.action = action;
    try {
      return script.runInContext(context, { timeout: BLOCK_MILLISECONDS });
    } finally {
      context.action = undefined;
    }
  };
}
