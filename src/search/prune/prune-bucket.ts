/**
 * Prunes one bucket, with its Bloom filter and then its lexicon, down to the slices that can hold a match.
 *
 * Invariant: a bucket is skipped only if none of its events can match. A filter or lexicon that is missing, damaged or
 * built by other rules is ignored, and the journal answers instead.
 */

import type { LogidxError } from '../../base/errors.js';
import { type Bucket, hasCurrentTerms, hasLexicon, isFrozen, isOffDisk, isUnreadable } from '../../bucket/bucket.js';
import { countEvents, type EventSet } from '../../bucket/event-set.js';
import type { BucketReader, CountPushdown, Lexicon, SliceInfo } from '../../bucket/reader.js';
import type { Bounds } from '../../event/bounds.js';
import type { TimeRange } from '../../spl/environment.js';
import type { StoredBucket } from '../../store/catalog/snapshot.js';
import type { IndexNarrowing } from '../plan.js';
import {
  type IndexQuery,
  join,
  keepsAll,
  keepsNone,
  type Narrowing,
  NO_EVENT,
  named,
  needText,
} from './index-query.js';
import { LexiconLookUp } from './lexicon-look-up.js';

export type Narrowed =
  { readonly skippedBy: 'time' | 'filter' | 'lexicon' | 'frozen'; readonly reason?: string } | Candidates;

export interface Candidates {
  readonly skippedBy?: undefined;
  /** The slices within the time range that hold a candidate. */
  readonly slices: readonly SliceInfo[];
  /** Undefined if every event is a candidate. */
  readonly events: EventSet | undefined;
  /** Whether every candidate matches the clause. */
  readonly isExact: boolean;
}

export interface NarrowOptions {
  readonly range: TimeRange;
  /** Undefined to scan the whole bucket. */
  readonly narrowing: IndexNarrowing | undefined;
  /** Takes the counts of exact matches, so that their slices need not be listed. */
  readonly absorb?: CountPushdown;
  /** `onSlowed` reports damage that only costs time, and `onLost` damage that costs events. */
  onSlowed(damage: LogidxError): void;
  onLost(damage: LogidxError): void;
}

const MIN_TERMS_TO_SCAN = 5000;

export function overlaps({ earliest, latest }: Bounds, range: TimeRange): boolean {
  return latest >= range.earliest && earliest < range.latest;
}

export async function narrowBucket(
  reader: BucketReader,
  { bucket, isDirect }: StoredBucket,
  options: NarrowOptions,
): Promise<Narrowed> {
  const { range, narrowing } = options;
  const usable =
    narrowing && (keepsAll(narrowing.need) || (hasCurrentTerms(bucket) && !isQuickerToScan(bucket, narrowing)))
      ? narrowing
      : undefined;
  const unlessDamaged = async <T>(read: () => Promise<T>): Promise<T | undefined> => {
    try {
      return await read();
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      if (narrowing && error.code !== 'REMOTE_FAILED') options.onSlowed(error);
      return undefined;
    }
  };

  let need = usable?.need;
  if (bucket.lexicon && usable && usable.terms.length > 0) {
    const answers = await unlessDamaged(() => reader.mayContain(usable.terms.map(({ hash }) => hash)));
    const absent = new Set(usable.terms.filter((_, i) => answers?.[i] === false));
    need = without(usable.need, absent);
    if (keepsNone(need)) return { skippedBy: 'filter', reason: reasonText(absentPart(usable.need, absent)) };
  }

  if (isFrozen(bucket) && !isDirect) return { skippedBy: 'frozen' };

  const narrowed = hasLexicon(bucket)
    ? await unlessDamaged(async () =>
        throughLexicon(
          await reader.openLexicon(),
          bucket,
          need && usable && { need, isExact: usable.isExact },
          usable?.isExact ? options.absorb : undefined,
        ),
      )
    : undefined;
  if (narrowed?.skippedBy) return narrowed;
  const isExact = usable?.isExact === true && keepsAll(usable.need);
  const candidates = narrowed ?? {
    slices: await listSlices(reader, options),
    events: undefined,
    isExact,
  };
  const slices = candidates.slices.filter((slice) => overlaps(slice, range));
  return slices.length > 0 ? { ...candidates, slices } : { skippedBy: 'time' };
}

/** Looking a term up costs about as much as matching an event does, if the journal is on a local disk. */
function isQuickerToScan(bucket: Bucket, { terms }: IndexNarrowing): boolean {
  return !isOffDisk(bucket) && terms.length > Math.max(bucket.events, MIN_TERMS_TO_SCAN);
}

/** Simplifies a query for a bucket that is known to lack some terms. */
function without(need: IndexQuery, absent: ReadonlySet<IndexQuery>): IndexQuery {
  if (need.kind === 'named') return named(need.label, without(need.operand, absent));
  if (need.kind !== 'and' && need.kind !== 'or') return absent.has(need) ? NO_EVENT : need;
  return join(
    need.kind,
    need.operands.map((operand) => without(operand, absent)),
  );
}

/** The required part that rules such a bucket out. */
function absentPart(need: IndexQuery, absent: ReadonlySet<IndexQuery>): IndexQuery {
  return (need.kind === 'and' && need.operands.find((operand) => keepsNone(without(operand, absent)))) || need;
}

/** Abbreviates, since a search for a list of terms can have thousands of alternatives, and this runs per bucket. */
function reasonText(need: IndexQuery): string {
  return need.kind === 'or' && need.operands.length > 6 ? `all ${need.operands.length} alternatives` : needText(need);
}

async function throughLexicon(
  lexicon: Lexicon,
  bucket: Bucket,
  narrowing: Narrowing | undefined,
  absorb?: CountPushdown,
): Promise<Narrowed> {
  if (!narrowing || keepsAll(narrowing.need))
    return { slices: await lexicon.slices(undefined, absorb), events: undefined, isExact: narrowing?.isExact ?? false };
  const lookUp = new LexiconLookUp(lexicon, bucket.events, narrowing.need);
  const events = await lookUp.eventsOf(narrowing.need);
  const count = countEvents(events);
  if (count === 0) return { skippedBy: 'lexicon', reason: lookUp.missing && reasonText(lookUp.missing) };
  const slices = absorb?.(bucket.earliest, bucket.latest, count) ? [] : await lexicon.slices(events, absorb);
  return { slices, events, isExact: narrowing.isExact };
}

async function listSlices(reader: BucketReader, options: NarrowOptions): Promise<SliceInfo[]> {
  const slices: SliceInfo[] = [];
  try {
    for await (const { info } of reader.allSlices()) slices.push(info);
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    options.onLost(error);
  }
  return slices;
}
