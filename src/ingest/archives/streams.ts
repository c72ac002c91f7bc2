/** gzip, zstd and bzip2 allow streams to be joined end to end, as `cat a.gz b.gz` and parallel compressors do. */

import { badChecksum, trailingBytes } from './damage.js';
import type { Compression } from './format.js';
import type { Input } from './input.js';

export interface StreamFormat {
  readonly name: string;
  /** The ways in which a stream can start, all of one length. */
  readonly magics: readonly string[];
  /** Whether the format's own tool calls a file sound that has other bytes after its streams. */
  readonly allowsTrailingBytes?: boolean;
  /** A closer look at the first stream, where text could start with the magic. */
  confirm?(head: Buffer): boolean;
  /** Makes a function that decodes one stream, takes no byte past its end, and returns whether its checksum is right. */
  open(): Promise<DecodeStream>;
}

export type DecodeStream = (input: Input) => AsyncGenerator<Buffer, boolean>;

export function joinedStreams({ name, magics, allowsTrailingBytes, confirm, open }: StreamFormat): Compression {
  const magicBytes = magics[0].length;

  /** A stream that is cut within its magic is still a stream. */
  async function hasAnother(input: Input): Promise<boolean> {
    if (!(await input.skipZeros())) return false;
    const start = (await input.peek(magicBytes)).toString('latin1');
    return magics.some((magic) => magic.startsWith(start));
  }

  return {
    matches: (head) => magics.includes(head.toString('latin1', 0, magicBytes)) && (confirm?.(head) ?? true),

    async *decompress(input, budget) {
      const decode = await open();
      let isSound = true;
      do {
        budget.countOpening();
        if (!(yield* decode(input))) isSound = false;
      } while (await hasAnother(input));
      if (!isSound) throw badChecksum(name);
      if (await input.skipZeros()) throw trailingBytes(name, allowsTrailingBytes && (await input.isNearEnd()));
    },
  };
}
