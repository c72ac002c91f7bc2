/**
 * Takes one bucket through the funnel: its filter, then its lexicon, down to the slices that can hold a match.
 *
 * Invariant: a bucket is skipped only if none of its events can match. A filter or tsidx that is missing, damaged or
 * built by other rules is passed over, and the journal answers instead.
 */

import type { LogidxError } from '../base/errors.js';
import { isDamage, type RangeReader } from '../bucket/bucket.js';
import {
  allEvents,
  countRange,
  type EventSet,
  intersect,
  isEmpty,
  noEvents,
  subtract,
  unite,
} from '../bucket/event-set.js';
import { FilterFile } from '../bucket/filter-file.js';
import { readJournal, type SlicePlace } from '../bucket/journal.js';
import type { Posting } from '../bucket/lexicon.js';
import { Tsidx } from '../bucket/tsidx.js';
import type { Span } from '../events/span.js';
import type { TimeRange } from '../spl/environment.js';
import type { StoredBucket } from '../store/snapshot.js';
import { TERM_RULES_VERSION } from '../terms/tokenizer.js';
import { tokensLike, valuesLike } from './lexicon-walk.js';
import { keepsAll, type Need, needText } from './need.js';
import type { IndexNarrowing } from './plan.js';

/** With this few events left, reading them costs less than walking the lexicon. */
const TOO_FEW_TO_WALK = 8;

export type Narrowed = { readonly skippedBy: 'time' | 'filter' | 'lexicon'; readonly reason?: string } | Candidates;

export interface Candidates {
  readonly skippedBy?: undefined;
  /** Those within the time range that hold a candidate. */
  readonly slices: readonly SlicePlace[];
  /** Undefined if every event is a candidate. */
  readonly events: EventSet | undefined;
  /** Whether every candidate matches the clause. */
  readonly isExact: boolean;
}

export interface NarrowOptions {
  readonly range: TimeRange;
  /** Undefined for a scan. */
  readonly narrowing: IndexNarrowing | undefined;
  /** Told of damage that costs time, and of damage that costs events. */
  onSlowed(damage: LogidxError): void;
  onLost(damage: LogidxError): void;
}

export function overlaps({ earliest, latest }: Span, range: TimeRange): boolean {
  return latest >= range.earliest && earliest < range.latest;
}

export async function narrowBucket(
  reader: RangeReader,
  { bucket }: StoredBucket,
  options: NarrowOptions,
): Promise<Narrowed> {
  const { range, narrowing } = options;
  const { lexicon } = bucket;
  const usable =
    narrowing && (keepsAll(narrowing.need) || lexicon?.rules === TERM_RULES_VERSION) ? narrowing : undefined;
  const unlessDamaged = async <T>(read: () => Promise<T>): Promise<T | undefined> => {
    try {
      return await read();
    } catch (error) {
      if (!isDamage(error)) throw error;
      if (narrowing) options.onSlowed(error);
      return undefined;
    }
  };

  if (lexicon && usable && usable.terms.length > 0) {
    const filter = new FilterFile(reader, bucket.id, lexicon.filterBlocks);
    const answers = await unlessDamaged(() => filter.mayContain(usable.terms.map(({ hash }) => hash)));
    const reason = answers && absentPart(usable.need, new Set(usable.terms.filter((_, i) => !answers[i])));
    if (reason) return { skippedBy: 'filter', reason: reasonText(reason) };
  }

  const narrowed =
    lexicon &&
    (await unlessDamaged(async () => throughLexicon(await Tsidx.open(reader, bucket.id), bucket.events, usable)));
  if (narrowed?.skippedBy) return narrowed;
  const isExact = usable !== undefined && usable.isExact && keepsAll(usable.need);
  const candidates = narrowed ?? {
    slices: await listSlices(reader, bucket.journalBytes, options),
    events: undefined,
    isExact,
  };
  const slices = candidates.slices.filter((slice) => overlaps(slice, range));
  return slices.length > 0 ? { ...candidates, slices } : { skippedBy: 'time' };
}

/** The part of the need that rules the bucket out, given the terms that it is known to lack. */
function absentPart(need: Need, absent: ReadonlySet<Need>): Need | undefined {
  if (need.kind === 'or') return need.operands.every((operand) => absentPart(operand, absent)) ? need : undefined;
  if (need.kind !== 'and') return absent.has(need) ? need : undefined;
  return need.operands.find((operand) => absentPart(operand, absent));
}

/** A sweep can have thousands of alternatives, and this is made for every bucket. */
function reasonText(need: Need): string {
  return need.kind === 'or' && need.operands.length > 6 ? `all ${need.operands.length} alternatives` : needText(need);
}

async function throughLexicon(
  tsidx: Tsidx,
  eventCount: number,
  narrowing: IndexNarrowing | undefined,
): Promise<Narrowed> {
  if (!narrowing || keepsAll(narrowing.need))
    return { slices: await tsidx.slices(), events: undefined, isExact: narrowing?.isExact ?? false };
  const lookUp = new LexiconLookUp(tsidx, eventCount);
  const events = await lookUp.eventsOf(narrowing.need);
  if (isEmpty(events)) return { skippedBy: 'lexicon', reason: lookUp.missing && reasonText(lookUp.missing) };
  const slices = (await tsidx.slices()).filter(
    (slice) => countRange(events, slice.firstEvent, slice.firstEvent + slice.events) > 0,
  );
  return { slices, events, isExact: narrowing.isExact };
}

async function listSlices(reader: RangeReader, journalBytes: number, options: NarrowOptions): Promise<SlicePlace[]> {
  const slices: SlicePlace[] = [];
  try {
    for await (const { place } of readJournal(reader, journalBytes)) slices.push(place);
  } catch (error) {
    if (!isDamage(error)) throw error;
    options.onLost(error);
  }
  return slices;
}

const walksTokens = ({ kind }: Need): boolean => kind === 'prefix' || kind === 'suffix' || kind === 'infix';

class LexiconLookUp {
  /** The last required part that no event had. If there is none, the terms are here but never together. */
  missing: Need | undefined;

  constructor(
    private readonly tsidx: Tsidx,
    private readonly eventCount: number,
  ) {}

  async eventsOf(need: Need): Promise<EventSet> {
    if (need.kind === 'and') return this.eventsOfAll(need.operands);
    if (need.kind === 'not') {
      const events = allEvents(this.eventCount);
      subtract(events, await this.eventsOf(need.operand));
      this.missing = undefined;
      return events;
    }
    const events = noEvents(this.eventCount);
    for (const operand of need.kind === 'or' ? need.operands : [need]) {
      if ('operands' in operand || operand.kind === 'not') unite(events, await this.eventsOf(operand));
      else await this.tsidx.addEvents(await this.postingsOf(operand), events);
    }
    this.missing = isEmpty(events) ? need : undefined;
    return events;
  }

  private async eventsOfAll(needs: readonly Need[]): Promise<EventSet> {
    const events = allEvents(this.eventCount);
    let left = this.eventCount;
    for (const need of [...needs.filter((need) => !walksTokens(need)), ...needs.filter(walksTokens)]) {
      // A walk is never part of an exact need, so leaving it out only keeps more.
      if (left === 0 || (walksTokens(need) && left <= TOO_FEW_TO_WALK && left < this.eventCount)) break;
      intersect(events, await this.eventsOf(need));
      left = countRange(events, 0, this.eventCount);
    }
    return events;
  }

  private async postingsOf(need: Exclude<Need, { kind: 'and' | 'or' | 'not' }>): Promise<Posting[]> {
    if (need.kind === 'values') return valuesLike(this.tsidx, need.field, need.test);
    if (need.kind !== 'term') return tokensLike(this.tsidx, need.kind, need.text);
    const posting = await this.tsidx.find(need.key);
    return posting ? [posting] : [];
  }
}
