/** gzip, zstd and bzip2 allow streams to be concatenated, as `cat a.gz b.gz` and parallel compressors do. */

import { badChecksum, trailingBytes } from './errors.js';
import type { Compression } from './format.js';
import type { Input } from './input.js';

export interface StreamFormat {
  readonly name: string;
  /** The magic numbers that a stream can start with. They must all have the same length. */
  readonly magics: readonly string[];
  /** Whether the format's own tool accepts a file that has other bytes after its streams. */
  readonly allowsTrailingBytes?: boolean;
  /** A further check of the first stream, for a format whose magic could also be the start of a text. */
  confirm?(head: Buffer): boolean;
  /** Returns a function that decodes one stream, reads no byte past its end, and returns whether its checksum holds. */
  open(): Promise<DecodeStream>;
}

export type DecodeStream = (input: Input) => AsyncGenerator<Buffer, boolean>;

export function concatenatedStreams({ name, magics, allowsTrailingBytes, confirm, open }: StreamFormat): Compression {
  const magicBytes = magics[0].length;

  /** A partial magic counts, so that a stream which is cut there is reported as truncated. */
  async function hasAnother(input: Input): Promise<boolean> {
    if (!(await input.skipZeros())) return false;
    const start = (await input.peek(magicBytes)).toString('latin1');
    return magics.some((magic) => magic.startsWith(start));
  }

  return {
    matches: (head) => magics.includes(head.toString('latin1', 0, magicBytes)) && (confirm?.(head) ?? true),

    async *decompress(input, budget) {
      const decode = await open();
      let isValid = true;
      do {
        budget.countOpening();
        if (!(yield* decode(input))) isValid = false;
      } while (await hasAnother(input));
      if (!isValid) throw badChecksum(name);
      if (await input.skipZeros()) throw trailingBytes(name, allowsTrailingBytes && (await input.isNearEnd()));
    },
  };
}
