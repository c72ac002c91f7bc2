/**
 * Prunes one bucket, with its Bloom filter and then its lexicon, down to the slices that can hold a match.
 *
 * Invariant: a bucket is skipped only if none of its events can match. A filter or lexicon that is missing, damaged or
 * built by other rules is ignored, and the journal answers instead.
 */

import type { LogidxError } from '../../base/errors.js';
import { type Bucket, hasCurrentTerms, hasLexicon, isFrozen, isOffDisk, isUnreadable } from '../../bucket/bucket.js';
import { countEvents, type EventSet } from '../../bucket/event-set.js';
import type { BucketReader, CountPushdown, SliceInfo } from '../../bucket/reader.js';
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

export type Pruned =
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

export interface PruneOptions {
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
  options: PruneOptions,
): Promise<Pruned> {
  const { range, narrowing } = options;
  const usable =
    narrowing && (keepsAll(narrowing.need) || (hasCurrentTerms(bucket) && !isQuickerToScan(bucket, narrowing)))
      ? narrowing
      : undefined;
  const reportDamage = (error: unknown): undefined => {
    if (!isUnreadable(error)) throw error;
    if (narrowing && error.code !== 'REMOTE_FAILED') options.onSlowed(error);
  };

  let query = usable?.need;
  if (bucket.lexicon && usable && usable.terms.length > 0) {
    const answers = await reader.mayContain(usable.terms.map(({ hash }) => hash)).catch(reportDamage);
    const absent = new Set(usable.terms.filter((_, i) => answers?.[i] === false));
    query = without(usable.need, absent);
    if (keepsNone(query)) return { skippedBy: 'filter', reason: reasonText(absentPart(usable.need, absent)) };
  }

  if (isFrozen(bucket) && !isDirect) return { skippedBy: 'frozen' };

  const left = query && usable && { need: query, isExact: usable.isExact };
  const pushdown = usable?.isExact ? options.absorb : undefined;
  const pruned = hasLexicon(bucket) ? await throughLexicon(reader, left, pushdown).catch(reportDamage) : undefined;
  if (pruned?.skippedBy) return pruned;
  const isExact = usable?.isExact === true && keepsAll(usable.need);
  const candidates = pruned ?? { slices: await listSlices(reader, options), events: undefined, isExact };
  const slices = candidates.slices.filter((slice) => overlaps(slice, range));
  return slices.length > 0 ? { ...candidates, slices } : { skippedBy: 'time' };
}

/** Looking a term up costs about as much as matching an event does, if the journal is on a local disk. */
function isQuickerToScan(bucket: Bucket, { terms }: IndexNarrowing): boolean {
  return !isOffDisk(bucket) && terms.length > Math.max(bucket.events, MIN_TERMS_TO_SCAN);
}

/** Simplifies a query for a bucket that is known to lack some terms. */
function without(query: IndexQuery, absent: ReadonlySet<IndexQuery>): IndexQuery {
  if (query.kind === 'named') return named(query.label, without(query.operand, absent));
  if (query.kind !== 'and' && query.kind !== 'or') return absent.has(query) ? NO_EVENT : query;
  return join(
    query.kind,
    query.operands.map((operand) => without(operand, absent)),
  );
}

/** The required part that rules such a bucket out. */
function absentPart(query: IndexQuery, absent: ReadonlySet<IndexQuery>): IndexQuery {
  return (query.kind === 'and' && query.operands.find((operand) => keepsNone(without(operand, absent)))) || query;
}

/** Abbreviates, since a search for a list of terms can have thousands of alternatives, and this runs per bucket. */
function reasonText(query: IndexQuery): string {
  return query.kind === 'or' && query.operands.length > 6
    ? `all ${query.operands.length} alternatives`
    : needText(query);
}

async function throughLexicon(
  reader: BucketReader,
  narrowing: Narrowing | undefined,
  pushdown?: CountPushdown,
): Promise<Pruned> {
  const { bucket } = reader;
  const lexicon = await reader.openLexicon();
  if (!narrowing || keepsAll(narrowing.need))
    return {
      slices: await lexicon.slices(undefined, pushdown),
      events: undefined,
      isExact: narrowing?.isExact ?? false,
    };
  const lookUp = new LexiconLookUp(lexicon, bucket.events, narrowing.need);
  const events = await lookUp.eventsOf(narrowing.need);
  const count = countEvents(events);
  if (count === 0) return { skippedBy: 'lexicon', reason: lookUp.missing && reasonText(lookUp.missing) };
  const slices = pushdown?.(bucket.earliest, bucket.latest, count) ? [] : await lexicon.slices(events, pushdown);
  return { slices, events, isExact: narrowing.isExact };
}

async function listSlices(reader: BucketReader, options: PruneOptions): Promise<SliceInfo[]> {
  const slices: SliceInfo[] = [];
  try {
    for await (const { info } of reader.allSlices()) slices.push(info);
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    options.onLost(error);
  }
  return slices;
}
