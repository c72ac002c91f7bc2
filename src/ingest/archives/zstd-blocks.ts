/** Decodes the blocks of one zstd frame, one at a time, so that each gives at most 128 KiB. */

import type { Transform } from 'node:stream';
import { finished } from 'node:stream/promises';
import zlib from 'node:zlib';
import type * as Fzstd from 'fzstd';
import { asBuffer } from '../../base/bytes.js';

export interface BlockDecoder {
  /** Decodes one block. The first call must pass the frame's header instead. */
  push(packed: Buffer, isLast: boolean): Promise<Buffer[]>;
  close(): void;
}

/** Node has a zstd decoder from version 22.15. */
const { createZstdDecompress } = zlib as { createZstdDecompress?: (options: zlib.ZlibOptions) => Transform };

export const hasNativeDecoder = createZstdDecompress !== undefined;

const OUTPUT_BYTES = 256 * 1024;

export function fzstdDecoder(library: typeof Fzstd): BlockDecoder {
  const blocks: Buffer[] = [];
  const decoder = new library.Decompress((block) => blocks.push(asBuffer(block)));
  return {
    async push(packed, isLast) {
      decoder.push(packed, isLast);
      return blocks.splice(0);
    },
    close() {},
  };
}

export function nativeDecoder(): BlockDecoder {
  const blocks: Buffer[] = [];
  const stream = createZstdDecompress?.({ chunkSize: OUTPUT_BYTES }) as Transform;
  stream.on('data', (block: Buffer) => blocks.push(block));
  // A write that fails never calls its callback, so the error event has to reject the promise.
  let fail = (_error: Error): void => {};
  stream.on('error', (error) => fail(error));
  return {
    async push(packed, isLast) {
      await new Promise((resolve, reject) => {
        fail = reject;
        if (isLast) finished(stream.end(packed)).then(resolve, reject);
        else stream.write(packed, (error) => (error ? reject(error) : resolve(undefined)));
      });
      return blocks.splice(0);
    },
    close: () => stream.destroy(),
  };
}
