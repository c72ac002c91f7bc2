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
import { overlaps } from '../../event/bounds.js';
import type { TimeRange } from '../../spl/context.js';
import type { StoredBucket } from '../../store/catalog/snapshot.js';
import type { IndexPruning } from '../plan.js';
import { type IndexQuery, join, keepsAll, keepsNone, NO_EVENT, named, type Pruning, queryText } from './index-query.js';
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
  readonly pruning: IndexPruning | undefined;
  /** Takes the counts of exact matches, so that their slices need not be listed. */
  readonly pushdown?: CountPushdown;
  /** `onSlowed` reports damage that only costs time, and `onLost` damage that costs events. */
  onSlowed(damage: LogidxError): void;
  onLost(damage: LogidxError): void;
}

const MIN_TERMS_TO_SCAN = 5000;

export async function pruneBucket(
  reader: BucketReader,
  { bucket, isDirect }: StoredBucket,
  options: PruneOptions,
): Promise<Pruned> {
  const { range, pruning } = options;
  const usable =
    pruning && (keepsAll(pruning.indexQuery) || (hasCurrentTerms(bucket) && !isQuickerToScan(bucket, pruning)))
      ? pruning
      : undefined;
  const reportDamage = (error: unknown): undefined => {
    if (!isUnreadable(error)) throw error;
    if (pruning && error.code !== 'REMOTE_FAILED') options.onSlowed(error);
  };

  let query = usable?.indexQuery;
  if (bucket.lexicon && usable && usable.terms.length > 0) {
    const answers = await reader.mayContain(usable.terms.map(({ hash }) => hash)).catch(reportDamage);
    const absent = new Set(usable.terms.filter((_, i) => answers?.[i] === false));
    query = without(usable.indexQuery, absent);
    if (keepsNone(query)) return { skippedBy: 'filter', reason: reasonText(absentPart(usable.indexQuery, absent)) };
  }

  if (isFrozen(bucket) && !isDirect) return { skippedBy: 'frozen' };

  const left = query && usable && { indexQuery: query, isExact: usable.isExact };
  const pushdown = usable?.isExact ? options.pushdown : undefined;
  const pruned = hasLexicon(bucket) ? await throughLexicon(reader, left, pushdown).catch(reportDamage) : undefined;
  if (pruned?.skippedBy) return pruned;
  const isExact = usable?.isExact === true && keepsAll(usable.indexQuery);
  const candidates = pruned ?? { slices: await listSlices(reader, options), events: undefined, isExact };
  const slices = candidates.slices.filter((slice) => overlaps(slice, range));
  return slices.length > 0 ? { ...candidates, slices } : { skippedBy: 'time' };
}

/** Looking a term up costs about as much as matching an event does, if the journal is on a local disk. */
function isQuickerToScan(bucket: Bucket, { terms }: IndexPruning): boolean {
  return !isOffDisk(bucket) && terms.length > Math.max(bucket.events, MIN_TERMS_TO_SCAN);
}

/** Simplifies a query for a bucket that is known to lack some terms. */
function without(query: IndexQuery, absent: ReadonlySet<IndexQuery>): IndexQuery {
  if (query.kind === 'named') return named(query.label, without(query.operand, absent));
  if (query.kind !== 'and' && query.kind !== 'or') return absent.has(query) ? NO_EVENT : query;
  const operands = query.operands.map((operand) => without(operand, absent));
  return join(query.kind, operands);
}

/** The required part that rules such a bucket out. */
function absentPart(query: IndexQuery, absent: ReadonlySet<IndexQuery>): IndexQuery {
  return (query.kind === 'and' && query.operands.find((operand) => keepsNone(without(operand, absent)))) || query;
}

/** Abbreviates, since a search for a list of terms can have thousands of alternatives, and this runs per bucket. */
function reasonText(query: IndexQuery): string {
  return query.kind === 'or' && query.operands.length > 6
    ? `all ${query.operands.length} alternatives`
    : queryText(query);
}

async function throughLexicon(
  reader: BucketReader,
  pruning: Pruning | undefined,
  pushdown?: CountPushdown,
): Promise<Pruned> {
  const { bucket } = reader;
  const lexicon = await reader.openLexicon();
  if (!pruning || keepsAll(pruning.indexQuery))
    return { slices: await lexicon.slices(undefined, pushdown), events: undefined, isExact: pruning?.isExact ?? false };
  const lookUp = new LexiconLookUp(lexicon, bucket.events, pruning.indexQuery);
  const events = await lookUp.eventsOf(pruning.indexQuery);
  const count = countEvents(events);
  if (count === 0) return { skippedBy: 'lexicon', reason: lookUp.missing && reasonText(lookUp.missing) };
  const slices = pushdown?.(bucket.earliest, bucket.latest, count) ? [] : await lexicon.slices(events, pushdown);
  return { slices, events, isExact: pruning.isExact };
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
