/** A block as a slice of whole events, for every reader that does not work on columns. */

import type { Stream } from '../../event/events.js';
import type { JournalFormat } from '../common/journal.js';
import { parseStreams } from '../common/stream-table.js';
import { allEvents } from '../event-set.js';
import type { Slice } from '../reader.js';
import {
  acceptPart,
  type BlockHead,
  blockSize,
  contentOf,
  HEADER_BYTES,
  MAGIC,
  type NumbersName,
  verifiedHead,
} from './block-head.js';
import { Decoder } from './decoder.js';

export const JOURNAL: JournalFormat = {
  file: { name: 'journal', role: 'journal' },
  opening: MAGIC,
  headerBytes: HEADER_BYTES,
  sizeOf: blockSize,
  verified(bytes) {
    const head = intactHead(bytes);
    return head && new BlockSlice(head);
  },
};

/** The head of a whole block, with every part accepted. Undefined if any of the bytes are damaged. */
export function intactHead(block: Buffer): BlockHead | undefined {
  const head = verifiedHead(block, block.length);
  return head?.outside.every((part) => acceptPart(part, block, 0)) ? head : undefined;
}

export type Rebuilt = Pick<Slice, 'text' | 'offsets'>;

/** Decodes each column of numbers, and rebuilds the text, only when it is first asked for. */
export class BlockSlice implements Slice {
  readonly count: number;
  readonly rawBytes: number;
  private readonly numbers: Partial<Record<NumbersName, Float64Array>> = {};
  private knownStreams: Stream[] | undefined;

  /** Without an open decoder, each use borrows a kernel for itself. */
  constructor(
    private readonly head: BlockHead,
    private readonly decoder?: Decoder,
    private rebuilt?: Rebuilt,
  ) {
    this.count = head.rows;
    this.rawBytes = head.rawBytes;
  }

  get isInflated(): boolean {
    return this.rebuilt !== undefined;
  }

  get text(): Uint8Array {
    return this.whole().text;
  }

  get offsets(): Uint32Array {
    return this.whole().offsets;
  }

  get streams(): Stream[] {
    this.knownStreams ??= parseStreams(contentOf(this.head.streams).toString());
    return this.knownStreams;
  }

  get times(): Float64Array {
    return this.numbers.times ?? this.decode('times');
  }

  get zones(): Float64Array {
    return this.numbers.zones ?? this.decode('zones');
  }

  get indexTimes(): Float64Array {
    return this.numbers.indexTimes ?? this.decode('indexTimes');
  }

  get lines(): Float64Array {
    return this.numbers.lines ?? this.decode('lines');
  }

  get writers(): Float64Array {
    return this.numbers.writers ?? this.decode('writers');
  }

  get sequences(): Float64Array {
    return this.numbers.sequences ?? this.decode('sequences');
  }

  get streamNumbers(): Float64Array {
    return this.numbers.streamNumbers ?? this.decode('streamNumbers');
  }

  private whole(): Rebuilt {
    this.rebuilt ??= this.using((decoder) =>
      decoder.rebuild(allEvents(this.count), [...this.head.columns.keys()], true),
    );
    return this.rebuilt;
  }

  private decode(name: NumbersName): Float64Array {
    const numbers = this.using((decoder) => decoder.numbers(name));
    this.numbers[name] = numbers;
    return numbers;
  }

  private using<T>(use: (decoder: Decoder) => T): T {
    if (this.decoder) return use(this.decoder);
    const decoder = new Decoder(this.head);
    try {
      return use(decoder);
    } finally {
      decoder.close();
    }
  }
}
