/**
 * Parses only the parts of a source that the sieve has marked, where the format allows that.
 *
 * Invariant: every event that overlaps a hit is given whole, with `margin` events on each side, and no event is given
 * otherwise than a parser of the whole source would give it.
 */

import { ByteWriter, LINE_FEED } from '../../base/bytes.js';
import type { EventSink, LogParser, ParserState } from '../../formats/reader.js';
import { createParser } from '../../formats/readers.js';
import { hasCaughtUp, maxSkipBytes } from '../../formats/skipping.js';
import type { ParserContext } from '../../formats/source.js';
import { CHUNK_BYTES } from '../decode/source-bytes.js';
import { BLOCK_BYTES, HIT } from './verdicts.js';

/** The next part of a source: all of a file, or a few megabytes of a stream. */
export interface Stretch {
  readonly size: number;
  /** Absent if every block is wanted. */
  readonly verdicts?: Uint16Array;
  readonly isLast: boolean;
  /** At most `CHUNK_BYTES`, which are valid until the next call. */
  read(from: number, to: number): Buffer;
}

/** A skip ends this many blocks before a hit, trying each in turn, until they hold the starts of enough events. */
const RUN_UPS = [1, 8, 64, CHUNK_BYTES / BLOCK_BYTES];
const CHUNK_BLOCKS = CHUNK_BYTES / BLOCK_BYTES;

export class SkippingParser {
  parsedBytes = 0;
  private parser: LogParser;
  private readonly maxSkipBlocks: number;
  /** What the parser has not consumed. */
  private readonly pending = new ByteWriter();
  /** How many of the pending bytes, and then how many more events, must be given before the next skip. */
  private owedBytes = 0;
  private owedEvents = 0;
  private linesBefore = 0;
  private readonly counting: EventSink;

  constructor(
    private state: ParserState,
    private readonly context: ParserContext,
    private readonly sink: EventSink & { endOfBytes(): void },
    private readonly margin: number,
  ) {
    this.parser = createParser(state, context);
    this.maxSkipBlocks = maxSkipBytes(state) / BLOCK_BYTES;
    this.counting = {
      add: (bytes, start, end, time, zone, line, labels) => {
        if (this.owedBytes <= 0) this.owedEvents--;
        sink.add(bytes, start, end, time, zone, line, labels);
      },
    };
  }

  /** Yields after each piece that it has parsed. */
  *read(stretch: Stretch): Generator<void> {
    const blocks = Math.ceil(stretch.size / BLOCK_BYTES);
    const verdicts = this.maxSkipBlocks > 0 ? stretch.verdicts : undefined;
    // The first block is always parsed, since a needle may have begun in the stretch before.
    const isHit = (block: number): boolean => !verdicts || block === 0 || (verdicts[block] & HIT) !== 0;
    let nextHit = 0;
    let noSkipBefore = 0;
    for (let block = 0; block < blocks; ) {
      for (nextHit = Math.max(nextHit, block); nextHit < blocks && !isHit(nextHit); ) nextHit++;
      const isFree = this.owedBytes <= 0 && this.owedEvents <= 0;
      if (isFree && nextHit === blocks && stretch.isLast) return;
      let end = Math.min(nextHit, block + this.maxSkipBlocks);
      if (!isFree || block < noSkipBefore || end - block <= RUN_UPS[0] || !this.skip(stretch, block, end)) {
        if (isFree && block >= noSkipBefore) noSkipBefore = end;
        end = block + 1;
        // A long event is parsed again with each piece, so the pieces grow with it.
        const least = Math.max(block + this.pending.length / BLOCK_BYTES, noSkipBefore);
        while (end < Math.min(block + CHUNK_BLOCKS, blocks) && (end < least || isHit(end))) end++;
        this.push(stretch.read(block * BLOCK_BYTES, Math.min(end * BLOCK_BYTES, stretch.size)), nextHit < end);
      }
      for (; block < end; block++) this.linesBefore += (verdicts?.[block] ?? 0) & ~HIT;
      yield;
    }
    if (!stretch.isLast) return;
    this.parser.read(this.pending.view(), true, this.sink);
    this.sink.endOfBytes();
    yield;
  }

  private push(bytes: Buffer, hasHit: boolean): void {
    const { pending } = this;
    pending.append(bytes);
    this.parsedBytes += bytes.length;
    if (hasHit) [this.owedBytes, this.owedEvents] = [pending.length, this.margin];
    const used = this.parser.read(pending.view(), false, this.counting);
    this.sink.endOfBytes();
    this.owedBytes -= used;
    pending.bytes.copyWithin(0, used, pending.length);
    pending.length -= used;
  }

  /** Tries to go on at block `to`, with a copy of the parser that has read a run-up to it. */
  private skip(stretch: Stretch, from: number, to: number): boolean {
    for (const runUp of RUN_UPS.filter((blocks) => blocks < to - from)) {
      const first = to - runUp;
      const bytes = stretch.read(first * BLOCK_BYTES, Math.min(to * BLOCK_BYTES, stretch.size));
      const lines = bytes.subarray(bytes.indexOf(LINE_FEED) + 1 || bytes.length);
      const state = structuredClone(this.state);
      state.line = this.linesBefore + 2;
      for (let block = from; block < first; block++) state.line += (stretch.verdicts as Uint16Array)[block] & ~HIT;
      const parser = createParser(state, this.context);
      this.parsedBytes += bytes.length;
      // The start of the run-up only sets the clock.
      const rest = lines.subarray(parser.read(lines.subarray(0, lines.length >> 2), false, { add() {} }));
      const firstTime = state.timing.last;
      const events: Parameters<EventSink['add']>[] = [];
      const used = parser.read(rest, false, { add: (...event) => void events.push(event) });
      // The first of these events began before the clock was set, and perhaps before the run-up.
      if (events.length <= this.margin || !hasCaughtUp(this.state, state, firstTime, this.context.zone)) continue;
      for (const event of events.slice(events.length - this.margin)) this.sink.add(...event);
      this.sink.endOfBytes();
      [this.state, this.parser] = [state, parser];
      this.pending.length = 0;
      this.pending.append(rest.subarray(used));
      return true;
    }
    return false;
  }
}
