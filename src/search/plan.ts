/** Splits a search clause into its time range, and what is left to ask of each index. */

import { LogidxError } from '../base/errors.js';
import {
  type Clause,
  combine,
  conjuncts,
  EVERYTHING,
  type FieldTest,
  mapTests,
  NOTHING,
  type TimeTest,
  testsOf,
} from '../match/clause.js';
import { valueTest } from '../match/value-match.js';
import type { Step } from '../spl/command.js';
import { ALL_TIME, type TimeRange } from '../spl/context.js';
import { isManifest } from '../store/catalog/entry.js';
import { entryOf, type StoredBucket, type StoredEntry } from '../store/catalog/snapshot.js';
import { isoTime } from '../time/calendar.js';
import { type BlockQuery, blockQueryOf } from './prune/block-query.js';
import { pruningOf } from './prune/clause-query.js';
import { usualLevelTerms } from './prune/derived-query.js';
import { doubtsOf } from './prune/doubts.js';
import {
  filterTerms,
  type IndexQuery,
  join,
  keepsNone,
  NO_EVENT,
  type Pruning,
  type TermQuery,
} from './prune/index-query.js';
import { withLists } from './prune/list-query.js';
import type { FieldReaders } from './scan/field-readers.js';

export interface IndexPruning extends Pruning {
  /** The events that the bucket's lexicon may misjudge, which are candidates whatever it says of them. */
  readonly doubts: IndexQuery;
  /** The terms of both queries that a Bloom filter can be asked about. */
  readonly terms: readonly TermQuery[];
  /** The same query, for a bucket of blocks. It is made on first use. */
  forBlocks(): BlockQuery;
}

export interface PlanInput {
  readonly clause: Clause;
  /** Clauses that later commands imply. They prune buckets and slices, but the matcher does not test them. */
  readonly hints: readonly Clause[];
  /** The range asked for outside the query, which the query's own modifiers replace. */
  readonly requested: TimeRange;
  /** Where charts end a range that has only a start. Undefined leaves it open. */
  readonly now: number | undefined;
  readonly fields: FieldReaders;
}

export class Plan {
  readonly range: TimeRange;
  /** The clause without its time modifiers, which have become `range`. */
  readonly clause: Clause;
  readonly hints: readonly Clause[];
  readonly fields: FieldReaders;
  /** The commonest words for the levels that the clause tests for. */
  readonly levelTerms: readonly TermQuery[];
  private readonly prunings = new Map<string, IndexPruning>();
  private readonly olderPrunings = new Map<IndexPruning, IndexPruning>();
  private namesIndex: boolean | undefined;

  constructor(readonly input: PlanInput) {
    const { clause, hints, requested, now, fields } = input;
    this.fields = fields;
    const untimed = conjuncts(clause).filter((part) => !isTimeModifier(part));
    this.clause = combine('and', untimed);
    this.hints = hints;
    this.levelTerms = testsOf(this.clause).flatMap((test) => (test.kind === 'field' ? usualLevelTerms(test) : []));
    const own = rangeOf(clause);
    const earliest = Number.isFinite(own.earliest) ? own.earliest : requested.earliest;
    const latest = Number.isFinite(own.latest) ? own.latest : requested.latest;
    if (earliest > latest) {
      throw new LogidxError('BAD_QUERY', {
        message: `The earliest time, ${isoTime(earliest)}, is after the latest, ${isoTime(latest)}.`,
        remedy: 'Swap them.',
      });
    }
    // As in Splunk, earliest=0 means all time.
    const range = { earliest: earliest === 0 ? ALL_TIME.earliest : earliest, latest };
    const runsToNow = now !== undefined && earliest > 0 && earliest < now && !Number.isFinite(latest);
    this.range = runsToNow ? { ...range, nominalLatest: now } : range;
  }

  /** With `ignoresLevels`, the clause's tests of the level are left to the scan. */
  pruningFor(stored: StoredEntry, ignoresLevels = false): IndexPruning {
    const entry = entryOf(stored);
    const hasFields = (isManifest(entry) ? entry.hasFields : entry.lexicon?.hasFields) ?? true;
    return this.pruningOf(stored.index, hasFields, ignoresLevels);
  }

  /** Whether the clause can match no event of the index. */
  excludes(index: string): boolean {
    return keepsNone(this.pruningOf(index, true, true).indexQuery);
  }

  private pruningOf(index: string, hasFields: boolean, ignoresLevels: boolean): IndexPruning {
    // The index query of a long list is costly to make, so all indexes share one unless the query tests `index`.
    this.namesIndex ??= [this.clause, ...this.hints].some((clause) => testsOf(clause).some(isIndexTest));
    const ignores = ignoresLevels && this.levelTerms.length > 0;
    const key = `${ignores} ${hasFields} ${this.namesIndex ? index : ''}`;
    let known = this.prunings.get(key);
    if (!known) {
      const prune = (part: Clause): Pruning => pruningOf(forIndex(part, index), this.fields, ignores, hasFields);
      const { indexQuery: own, isExact } = prune(this.clause);
      const indexQuery = withLists(join('and', [own, ...this.hints.map((hint) => prune(hint).indexQuery)]));
      let blockQuery: BlockQuery | undefined;
      const forBlocks = (): BlockQuery => {
        blockQuery ??= blockQueryOf(this.clause, this.hints, prune);
        return blockQuery;
      };
      known = { indexQuery, isExact, doubts: NO_EVENT, terms: filterTerms(indexQuery), forBlocks };
      this.prunings.set(key, known);
    }
    return known;
  }

  /** For a bucket that was indexed by the older term rules. */
  olderPruningFor(stored: StoredBucket): IndexPruning {
    const current = this.pruningFor(stored);
    let known = this.olderPrunings.get(current);
    if (!known) {
      const doubts = doubtsOf(current.indexQuery);
      known = { ...current, doubts, terms: [...new Set([...current.terms, ...filterTerms(doubts)])] };
      this.olderPrunings.set(current, known);
    }
    return known;
  }
}

/** The clauses implied by leading commands such as `where`, up to the first command that can change a row. */
export function hintsOf(steps: readonly Step[]): Clause[] {
  const hints: Clause[] = [];
  for (const { command } of steps) {
    if (command.kind !== 'streaming' || !command.impliedClause) break;
    hints.push(command.impliedClause);
  }
  return hints;
}

export function isTimeModifier(clause: Clause): clause is TimeTest {
  return clause.kind === 'time' && clause.field === '_time';
}

/** A range that holds every event that the clause can match. */
export function rangeOf(clause: Clause): TimeRange {
  if (isTimeModifier(clause)) return { ...ALL_TIME, [clause.bound]: clause.micros };
  if ((clause.kind !== 'and' && clause.kind !== 'or') || clause.operands.length === 0) return ALL_TIME;
  const [narrower, wider] = clause.kind === 'and' ? [Math.max, Math.min] : [Math.min, Math.max];
  return clause.operands
    .map(rangeOf)
    .reduce((a, b) => ({ earliest: narrower(a.earliest, b.earliest), latest: wider(a.latest, b.latest) }));
}

/** A range as JSON, which has no infinity: an open end is left out. */
export function finiteEnds({ earliest, latest }: TimeRange): { earliest?: number; latest?: number } {
  const finite = (micros: number): number | undefined => (Number.isFinite(micros) ? micros : undefined);
  return { earliest: finite(earliest), latest: finite(latest) };
}

function isIndexTest(test: Clause): test is FieldTest {
  return test.kind === 'field' && test.field === 'index';
}

/** Within one index, a test of `index` is simply true or false. */
function forIndex(clause: Clause, index: string): Clause {
  return mapTests(clause, (test) => {
    if (!isIndexTest(test)) return test;
    return valueTest(test)(index) ? EVERYTHING : NOTHING;
  });
}
