/**
 * Prunes one bucket, with its Bloom filter and then its lexicon, down to the slices that can hold a match.
 *
 * Invariant: a bucket is skipped only if none of its events can match. A filter or lexicon that is missing, damaged or
 * built by unknown rules is ignored, and the journal answers instead.
 */

import type { LogidxError } from '../../base/errors.js';
import type { Bucket } from '../../bucket/bucket.js';
import { hasKnownTerms, hasLexicon, hasOlderTerms, isFrozen, isOffDisk, isUnreadable } from '../../bucket/bucket.js';
import { countEvents, type EventSet, unite } from '../../bucket/event-set.js';
import { arrivedAfter } from '../../bucket/parts.js';
import type { BucketReader, CountPushdown, EventLexicon, SliceInfo, UnitLexicon } from '../../bucket/reader.js';
import { overlaps } from '../../event/bounds.js';
import type { TimeRange } from '../../spl/context.js';
import type { StoredBucket } from '../../store/catalog/snapshot.js';
import type { IndexPruning, Plan } from '../plan.js';
import { absentLabels, isRuledOut } from './absent-terms.js';
import { EventLookUp } from './event-look-up.js';
import { type IndexQuery, join, keepsAll, keepsNone, NO_EVENT, named, queryText } from './index-query.js';
import { countOf, passesNone, type RowFilter } from './row-filter.js';
import { UnitLookUp } from './unit-look-up.js';

export type Pruned =
  { readonly skippedBy: 'time' | 'filter' | 'lexicon' | 'frozen'; readonly reason?: string } | Candidates;

export interface Candidates {
  readonly skippedBy?: undefined;
  /** The slices within the time range that hold a candidate. */
  readonly slices: readonly CandidateSlice[];
  /** Undefined if every event is a candidate. */
  readonly events: EventSet | undefined;
  /** Whether every candidate matches the clause. */
  readonly isExact: boolean;
}

export interface CandidateSlice extends SliceInfo {
  /** Present if the slice is a block that is to be searched by its columns. It takes the place of `events` and `isExact`. */
  readonly filter?: RowFilter;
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
  warn(message: string): void;
}

const MIN_TERMS_TO_SCAN = 5000;
const OLDER_FROZEN =
  'Frozen buckets from an earlier release were skipped, though a word next to #033[…m or \\\\uXXXX may be in them. "logidx fsck --repair" indexes them again.';

/**
 * A level has hundreds of spellings, and looking them all up costs more than reading its column. So they are looked up
 * only if the rest of the query keeps the bucket, and the level's commonest word is absent. Otherwise the scan reads the
 * column, and looks them up only for the events that have none.
 */
export async function pruneByPlan(
  reader: BucketReader,
  stored: StoredBucket,
  plan: Plan,
  options: Omit<PruneOptions, 'pruning'>,
): Promise<Pruned> {
  const { bucket } = stored;
  const by = (pruning: IndexPruning, pushdown = options.pushdown): Promise<Pruned> =>
    pruneBucket(reader, stored, { ...options, pruning, pushdown });
  if (hasOlderTerms(bucket)) return by(plan.olderPruningFor(stored));
  if (plan.levelTerms.length === 0 || !reader.openBlock || isOffDisk(bucket) || isFrozen(bucket) || !bucket.lexicon)
    return by(plan.pruningFor(stored));
  const rest = plan.pruningFor(stored, true);
  // `pruneBucket` reports a damaged filter.
  const answers = await reader.mayContain(plan.levelTerms.map(({ hash }) => hash)).catch((): boolean[] => []);
  if (answers.includes(true)) return by(rest);
  const byRest = keepsAll(rest.indexQuery) ? undefined : await by(rest, () => false);
  return byRest?.skippedBy ? byRest : by(plan.pruningFor(stored));
}

export async function pruneBucket(
  reader: BucketReader,
  { bucket, isDirect, seen }: StoredBucket,
  options: PruneOptions,
): Promise<Pruned> {
  const { range, pruning } = options;
  const usable =
    pruning && (keepsAll(pruning.indexQuery) || (hasKnownTerms(bucket) && !isQuickerToScan(bucket, pruning)))
      ? pruning
      : undefined;
  const reportDamage = (error: unknown): undefined => {
    if (!isUnreadable(error)) throw error;
    if (pruning && error.code !== 'REMOTE_FAILED') options.onSlowed(error);
  };

  const isShut = isFrozen(bucket) && !isDirect;
  let left = usable;
  let lacking: IndexQuery | undefined;
  let absent = new Set<string>();
  if (bucket.lexicon && usable && usable.terms.length > 0) {
    absent = (await absentLabels(reader, usable.terms).catch(reportDamage)) ?? absent;
    const isAbsent = (part: IndexQuery): boolean => part.kind === 'term' && isRuledOut(part, absent);
    left = { ...usable, indexQuery: without(usable.indexQuery, isAbsent), doubts: without(usable.doubts, isAbsent) };
    // A frozen bucket has no lexicon to settle its doubts, and no search would be complete until it was thawed.
    const doubts = isShut ? without(left.doubts, ({ kind }) => kind === 'keys') : left.doubts;
    if (keepsNone(left.indexQuery) && keepsNone(doubts)) {
      if (!keepsNone(left.doubts)) options.warn(OLDER_FROZEN);
      return { skippedBy: 'filter', reason: reasonText(absentPart(usable.indexQuery, isAbsent)) };
    }
    if (keepsNone(left.indexQuery)) lacking = absentPart(usable.indexQuery, isAbsent);
  }

  if (isShut) return { skippedBy: 'frozen' };

  const throughLexicon = async (): Promise<Pruned> => {
    const lexicon = await reader.openLexicon();
    if (lexicon.posts === 'units') return throughUnits(lexicon, usable, absent, options);
    return throughEvents(lexicon, bucket, left, usable?.isExact ? options.pushdown : undefined);
  };
  const pruned = hasLexicon(bucket) ? await throughLexicon().catch(reportDamage) : undefined;
  if (pruned?.skippedBy) return lacking ? { ...pruned, reason: reasonText(lacking) } : pruned;
  const isExact = usable?.isExact === true && keepsAll(usable.indexQuery);
  const candidates = pruned ?? { slices: await listSlices(reader, options), events: undefined, isExact };
  const slices = candidates.slices.filter((slice) => overlaps(slice, range) && mayHaveUnseen(bucket, slice, seen));
  return slices.length > 0 ? { ...candidates, slices } : { skippedBy: 'time' };
}

/** A search for new events skips the parts of a joined bucket that had arrived by the commit that it last saw. */
function mayHaveUnseen(bucket: Bucket, slice: SliceInfo, seen: StoredBucket['seen']): boolean {
  return !bucket.parts || !seen || arrivedAfter(bucket, slice, seen.arrived);
}

/** Looking a term up costs about as much as matching an event does, if the journal is on a local disk. */
function isQuickerToScan(bucket: Bucket, { terms }: IndexPruning): boolean {
  return !isOffDisk(bucket) && terms.length > Math.max(bucket.events, MIN_TERMS_TO_SCAN);
}

/** Simplifies a query for a bucket that is known to lack some terms. */
function without(query: IndexQuery, isAbsent: (part: IndexQuery) => boolean): IndexQuery {
  if (query.kind === 'named') return named(query.label, without(query.operand, isAbsent));
  if (query.kind !== 'and' && query.kind !== 'or') return isAbsent(query) ? NO_EVENT : query;
  const operands = query.operands.map((operand) => without(operand, isAbsent));
  return join(query.kind, operands);
}

/** The required part that rules such a bucket out. */
function absentPart(query: IndexQuery, isAbsent: (part: IndexQuery) => boolean): IndexQuery {
  return (query.kind === 'and' && query.operands.find((operand) => keepsNone(without(operand, isAbsent)))) || query;
}

/** Abbreviates, since a search for a list of terms can have thousands of alternatives, and this runs per bucket. */
export function reasonText(query: IndexQuery): string {
  return query.kind === 'or' && query.operands.length > 6
    ? `all ${query.operands.length} alternatives`
    : queryText(query);
}

async function throughUnits(
  lexicon: UnitLexicon,
  pruning: IndexPruning | undefined,
  absent: ReadonlySet<string>,
  { range, pushdown }: PruneOptions,
): Promise<Pruned> {
  const blocks = await lexicon.slices();
  if (!pruning) return { slices: blocks, events: undefined, isExact: false };
  const lookUp = new UnitLookUp(lexicon, blocks, pruning.forBlocks(), absent);
  const filters = await lookUp.filters();
  if (filters.every(passesNone)) return { skippedBy: 'lexicon', reason: lookUp.missing && reasonText(lookUp.missing) };
  const slices = blocks.flatMap((block, i) => {
    if (passesNone(filters[i]) || !overlaps(block, range)) return [];
    const count = pushdown && countOf(filters[i], block.events);
    return count !== undefined && pushdown?.(block.earliest, block.latest, count)
      ? []
      : { ...block, filter: filters[i] };
  });
  return { slices, events: undefined, isExact: false };
}

async function throughEvents(
  lexicon: EventLexicon,
  bucket: Bucket,
  pruning: IndexPruning | undefined,
  pushdown?: CountPushdown,
): Promise<Pruned> {
  if (!pruning || keepsAll(pruning.indexQuery))
    return { slices: await lexicon.slices(undefined, pushdown), events: undefined, isExact: pruning?.isExact ?? false };
  const lookUp = new EventLookUp(lexicon, bucket.events, pruning.indexQuery);
  const events = await lookUp.eventsOf(pruning.indexQuery);
  const { doubts } = pruning;
  const doubted = keepsNone(doubts)
    ? undefined
    : await new EventLookUp(lexicon, bucket.events, doubts).eventsOf(doubts);
  if (doubted && countEvents(doubted) > 0) {
    unite(events, doubted);
    return { slices: await lexicon.slices(events), events, isExact: false };
  }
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
