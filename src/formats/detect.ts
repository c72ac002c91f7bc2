/** Decides how to read a source, from its first bytes. */

import { isUtf8 } from 'node:buffer';
import { LINE_FEED } from '../base/bytes.js';
import { zoneNamed } from '../time/zone.js';
import { Lines } from './lines.js';
import { isBinaryLine } from './log-lines.js';
import type { ParserState, Recognition } from './reader.js';
import { READERS } from './readers.js';
import type { ByteRange, Sample } from './source.js';
import { text } from './text/definition.js';
import { TEXT_LAYOUT } from './text/reader.js';
import { afterPadding } from './timestamps/anchor.js';
import { detectTiming, type TimingInput } from './timestamps/detect-timing.js';

const SAMPLE_LINES = 400;
/** The formats are recognised by the text of this many. */
const JUDGED_LINES = 100;
const JUDGED_TEXT = new RegExp(`^(?:[\\0- ]*[^\\0- ][^\\n]*\\n){${JUDGED_LINES}}`);
const TOP_LINES = 20;
const MAX_LINES_WITH_BINARY = 4000;
const TEXT_BYTES = 16 * 1024;
/** Detection from this much of a source is conclusive. A smaller source is detected again when it grows. */
const CONCLUSIVE_LINES = 32;
const CONCLUSIVE_BYTES = 32 * 1024;

export interface DetectionInput extends Omit<TimingInput, 'layout' | 'records' | 'top' | 'known' | 'zone'> {
  readonly head: Buffer;
  /** Short stretches from all through the source, in order, each starting anywhere in a line. */
  readonly probes: readonly Buffer[];
  /** A regular expression that the first line of each event matches. */
  readonly lineBreaker?: string;
}

export interface Detection {
  readonly state: ParserState;
  readonly guesses: readonly string[];
  readonly isConclusive: boolean;
  readonly isOrderGuessed: boolean;
}

export function detect(input: DetectionInput): Detection {
  const { head, name, lineBreaker, tz } = input;
  const sample = { ...sampleOf(name, head), timeField: input.timeField };
  const { lines } = sample;
  const [format, recognition] = recognise(sample, lineBreaker);
  const later = laterLines(input.probes, head.subarray(0, lines.at(-1)?.end ?? 0));
  const records = [...(recognition.records ?? lines), ...later].map(({ bytes, start, end }) => ({
    bytes,
    start: afterPadding(bytes, start),
    end,
  }));
  const { layout, timing: known } = recognition;
  const year = input.year ?? recognition.year;
  const [top, zone] = [lines.slice(0, TOP_LINES), zoneNamed(tz)];
  const { timing, guesses, isOrderGuessed } = detectTiming({ ...input, year, layout, records, top, known, zone });
  const isLong = head.length >= CONCLUSIVE_BYTES;
  const wantsMore = isLong && needsMore(sample, format);
  const isCut = head[head.length - 1] !== LINE_FEED;
  return {
    state: { format, line: 1, timing, own: recognition.own },
    // A guess from a truncated row may be wrong for the whole row, so it is not reported.
    guesses: wantsMore && isCut ? [] : [...(recognition.notices ?? []), ...guesses],
    isConclusive: lines.length >= CONCLUSIVE_LINES * (timing.place ? 1 : 4) || (isLong && !wantsMore),
    isOrderGuessed,
  };
}

/**
 * Whether a source may be of a format whose events can have words that its bytes lack, as when lines are joined.
 * Without `isWhole`, `head` is shorter than what `detect` would be given.
 */
export function mayMakeWords(name: string, head: Buffer, isWhole: boolean): boolean {
  const text = head.toString('latin1');
  const top = JUDGED_TEXT.exec(text)?.[0] ?? (isWhole ? text : undefined);
  if (top === undefined) return true;
  return [...READERS.values()].some(
    (reader) => reader.makesWords?.marks.some((mark) => top.includes(mark)) && reader.recognise(sampleOf(name, head)),
  );
}

function sampleOf(name: string, head: Buffer): Sample {
  const lines = sampleLines(head);
  return { name, head, lines, texts: lines.slice(0, JUDGED_LINES).map(textOf) };
}

function recognise(sample: Sample, lineBreaker: string | undefined): [format: string, Recognition<unknown>] {
  for (const [format, reader] of lineBreaker === undefined ? READERS : []) {
    const recognition = reader.recognise(sample);
    if (recognition) return [format, recognition];
  }
  return [text.name, { ...TEXT_LAYOUT, own: { lineBreaker } }];
}

/** Whether the chosen format, or one that is tried before it, might judge a longer sample differently. */
function needsMore(sample: Sample, chosen: string): boolean {
  for (const [format, reader] of READERS) {
    if (reader.needsMore?.(sample)) return true;
    if (format === chosen) break;
  }
  return false;
}

/** A few lines from each end of each probe, less those already sampled, which would make time seem to go back. */
function laterLines(probes: readonly Buffer[], sampled: Buffer): ByteRange[] {
  const ranges = probes.flatMap((probe) =>
    linesOf(probe, Number.POSITIVE_INFINITY)
      // A probe's first line lacks its start, and its last may lack its end.
      .slice(1)
      .filter((_, i, all) => i < 3 || i >= all.length - 3),
  );
  const firstNew = ranges.findIndex(({ bytes, start, end }) => !sampled.includes(bytes.subarray(start, end)));
  return firstNew < 0 ? [] : ranges.slice(firstNew);
}

/** The first lines, less any burst of binary, which would hide the format of the lines around it. */
function sampleLines(head: Buffer): ByteRange[] {
  const lines = linesOf(head, SAMPLE_LINES);
  if (!lines.some(isBinaryLine)) return lines;
  const all = linesOf(head, MAX_LINES_WITH_BINARY);
  // By chance, a burst has a few short lines with nothing odd in them.
  const isNoise = (line: ByteRange): boolean =>
    isBinaryLine(line) || line.end - line.start < 3 || !isUtf8(line.bytes.subarray(line.start, line.end));
  const clean = all.filter((line) => !isNoise(line));
  return clean.length > 0 ? clean.slice(0, SAMPLE_LINES) : lines;
}

function linesOf(bytes: Buffer, most: number): ByteRange[] {
  const ranges: ByteRange[] = [];
  for (const lines = new Lines(bytes, 1, true); ranges.length < most && lines.advance(); ) {
    if (!lines.isBlank) ranges.push({ bytes, start: lines.start, end: lines.end });
  }
  return ranges;
}

/** The line's text. A very long line is cut down to its two ends, which are enough to recognise a format. */
function textOf({ bytes, start, end }: ByteRange): string {
  if (end - start <= 4 * TEXT_BYTES) return bytes.toString('utf8', start, end);
  return bytes.toString('utf8', start, start + TEXT_BYTES) + bytes.toString('utf8', end - TEXT_BYTES, end);
}
