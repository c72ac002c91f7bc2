/** Finds where a sample's records have timestamps, and picks the place that holds their own time. */

import { isSpace } from '../../base/bytes.js';
import { MICROS_PER_SECOND, nowMicros, SECONDS_PER_DAY } from '../../time/calendar.js';
import { type Shape, type Sighting, sightAll, sightAt } from '../../time/shapes.js';
import { ABSENT, isDigit, isLetter, Stamp } from '../../time/stamp.js';
import type { Layout, Piece } from '../format.js';
import { type Anchor, cellStart, columnAt, JsonKeys, LOOKAHEAD_BYTES, valueStarts } from './anchor.js';
import { keyPenalty } from './time-keys.js';

export interface Candidate {
  readonly shape: Shape;
  readonly anchor: Anchor;
  readonly holds: 'moment' | 'epoch' | 'date' | 'clock';
  /** Of the first sighting. */
  readonly offset: number;
  readonly isAtStart: boolean;
  /** Marks against its place: it is in a file name, or under a key that names something else. */
  readonly placePenalty: number;
  /** Rough seconds, one for each record that has it. */
  readonly values: number[];
}

/** Enough records with a timestamp to tell the regular place from chance. */
const ENOUGH_SIGHTINGS = 16;
const MAX_RECORDS = 300;
const KEY_BEFORE = /(?:^|\s)([A-Za-z_@][\w.-]*=)"?$/;

interface Seen {
  readonly sighting: Sighting;
  readonly anchor: Anchor;
  readonly placePenalty: number;
  readonly isAtStart?: boolean;
}

/** The candidates that could be the records' own time, the best first. */
export function rankCandidates(records: readonly Piece[], layout: Layout, modified: number): Candidate[] {
  const stamp = new Stamp();
  const found = new Map<string, Candidate>();
  let examined = 0;
  let sighted = 0;
  for (const record of records) {
    if (layout.kind === 'text' && isSpace(record.bytes[record.start])) continue;
    const names = new Set<string>();
    for (const { sighting, anchor, placePenalty, isAtStart = false } of sightingsIn(stamp, record, layout)) {
      const name = `${sighting.shape.readings[0].text} ${JSON.stringify(anchor)}`;
      if (names.has(name)) continue;
      names.add(name);
      const hasClock = /clock|hhmmss/.test(sighting.format.text);
      const holds = stamp.epoch !== ABSENT ? 'epoch' : stamp.day === ABSENT ? 'clock' : hasClock ? 'moment' : 'date';
      const candidate = found.get(name) ?? {
        shape: sighting.shape,
        anchor,
        holds,
        offset: sighting.start - record.start,
        isAtStart,
        placePenalty,
        values: [],
      };
      found.set(name, candidate);
      candidate.values.push(
        holds === 'epoch' ? stamp.epoch : stamp.wallSeconds(stamp.year === ABSENT ? 2000 : stamp.year),
      );
    }
    if (names.size > 0) sighted++;
    if (
      ++examined >= MAX_RECORDS ||
      (sighted >= ENOUGH_SIGHTINGS && [...found.values()].some(({ values }) => values.length >= ENOUGH_SIGHTINGS))
    )
      break;
  }

  const latest = Math.max(modified, nowMicros()) / MICROS_PER_SECOND + 366 * SECONDS_PER_DAY;
  const credible = [...found.values()].filter((candidate) => isCredible(candidate, examined, layout, latest));
  const most = Math.max(...credible.map(({ values }) => values.length));
  const common = credible.filter(({ values }) => values.length * 2 >= most);
  const penalties = new Map(common.map((candidate) => [candidate, penaltyOf(candidate, common, most)]));
  return common.sort((a, b) => (penalties.get(a) as number) - (penalties.get(b) as number) || a.offset - b.offset);
}

function* sightingsIn(stamp: Stamp, { bytes, start, end }: Piece, layout: Layout): Generator<Seen> {
  function* inValue(valueStart: number, anchor: Anchor, placePenalty: number): Generator<Seen> {
    for (const at of valueStarts(bytes, valueStart, end)) {
      const sighting = sightAt(stamp, bytes, at, end);
      if (sighting) return yield { sighting, anchor, placePenalty };
    }
  }
  if (layout.kind === 'cells') {
    for (const [number, name] of layout.columns.entries()) {
      yield* inValue(
        cellStart(bytes, start, end, number, layout.delimiter),
        { kind: 'cell', number, delimiter: layout.delimiter },
        keyPenalty(name),
      );
    }
  } else if (layout.kind === 'json') {
    const keys = new JsonKeys();
    for (keys.begin(bytes, start, end); keys.advance(); ) {
      const key = bytes.toString('utf8', keys.keyStart, keys.keyEnd);
      yield* inValue(
        keys.valueStart,
        { kind: 'json', key, depth: keys.depth },
        keyPenalty(key) + (keys.depth > 1 ? 0.5 : 0),
      );
    }
  } else {
    for (const sighting of sightAll(stamp, bytes, start, Math.min(end, start + LOOKAHEAD_BYTES), end))
      yield* placesInText(sighting, bytes, start);
  }
}

function placesInText(sighting: Sighting, bytes: Buffer, start: number): Seen[] {
  const before = bytes.toString('latin1', start, sighting.start);
  const key = KEY_BEFORE.exec(before)?.[1];
  if (key) return [{ sighting, anchor: { kind: 'after', text: key }, placePenalty: keyPenalty(key.slice(0, -1)) }];
  const glue = bytes[sighting.start - 2];
  const isInName = /[._/-]$/.test(before) && (isDigit(glue) || isLetter(glue));
  const isAtStart = /^(?:\x1b\[[\d;]*m|[^\w\s]|<\d+>)*(?:[A-Z][a-z]{2},? +)?$/.test(before);
  const column: Seen = {
    sighting,
    anchor: { kind: 'column', number: columnAt(bytes, start, sighting.start) },
    placePenalty: isInName ? 4 : 0,
    isAtStart,
  };
  // For a timestamp whose column varies, after a thread's name for example.
  return sighting.shape.isWeak || isInName
    ? [column]
    : [column, { sighting, anchor: { kind: 'anywhere' }, placePenalty: 0.25 }];
}

function isCredible(
  { shape, anchor, holds, isAtStart, placePenalty, values }: Candidate,
  examined: number,
  layout: Layout,
  latest: number,
): boolean {
  const share = values.length / examined;
  const isNamed = anchor.kind !== 'column' && anchor.kind !== 'anywhere';
  if (holds === 'epoch') {
    if (Math.max(...values) > latest) return false;
    if (isNamed) return placePenalty < 2;
    const rising = values.filter((value, i) => i === 0 || value >= values[i - 1] - 3600).length;
    const looksLikeTimes =
      rising >= values.length * 0.8 && Math.max(...values) - Math.min(...values) < 5 * 365 * SECONDS_PER_DAY;
    return looksLikeTimes && (isAtStart ? share >= 0.2 : share >= 0.6 && values.length >= 2);
  }
  if (layout.kind !== 'text') return !shape.isWeak || placePenalty < 2;
  if (isNamed && placePenalty === 0) return true;
  if (shape.isWeak)
    return isAtStart ? share >= 0.1 || values.length >= 3 : share >= 0.6 && values.length >= 2 && !isNamed;
  return (
    isAtStart || share > 0.5 || (share >= 0.1 && values.length >= 2 && anchor.kind === 'column' && anchor.number <= 3)
  );
}

function penaltyOf(candidate: Candidate, all: readonly Candidate[], most: number): number {
  const { shape, holds, isAtStart, placePenalty, values } = candidate;
  const varies = (other: Candidate): boolean => other.values.some((value) => value !== other.values[0]);
  const calendar = all.find((other) => other.holds === 'moment' && !other.shape.isWeak && other.placePenalty < 2);
  const isFrozen = !isAtStart && candidate.anchor.kind === 'column' && !varies(candidate) && all.some(varies);
  // A number is taken for the time, over a date beside it, only if the two agree.
  const isDoubtful =
    holds === 'epoch'
      ? calendar && Math.abs(calendar.values[0] - values[0]) > SECONDS_PER_DAY
      : shape.isWeak && !isAtStart;
  const isPartial = holds === 'date' || (holds === 'clock' && !isAtStart);
  const coverage = isAtStart ? 0 : 1 - values.length / most;
  return placePenalty + (isFrozen ? 3 : 0) + (isDoubtful ? 0.75 : 0) + (isPartial ? 1 : 0) + coverage * 4;
}
