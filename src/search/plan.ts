/** Splits a search clause into its time range, and what is left to ask of each index. */

import { LogidxError } from '../base/errors.js';
import { type Clause, combine, conjuncts, EVERYTHING, mapTests, NOTHING, type TimeTest } from '../match/clause.js';
import { valueTest } from '../match/value-match.js';
import { ALL_TIME, type Step, type TimeRange } from '../spl/environment.js';
import { isoTime } from '../time/calendar.js';
import type { FieldReaders } from './field-readers.js';
import { narrowingOf } from './narrow/clause-need.js';
import { filterTerms, join, type Narrowing, type TermNeed } from './narrow/need.js';

export interface IndexNarrowing extends Narrowing {
  readonly terms: readonly TermNeed[];
}

export interface PlanInput {
  readonly clause: Clause;
  /** What later commands are known to require of every event. It narrows, and the matcher does not test it. */
  readonly hints: readonly Clause[];
  /** The range asked for outside the query, which the query's own modifiers replace. */
  readonly requested: TimeRange;
  /** Where a range that has only a start ends. */
  readonly defaultLatest: number;
  readonly fields: FieldReaders;
}

export class Plan {
  readonly range: TimeRange;
  /** Whether the range ends at the present only because no end was given. */
  readonly endsByDefault: boolean;
  /** The clause without the modifiers that `range` stands for. */
  readonly clause: Clause;
  readonly hints: readonly Clause[];
  readonly fields: FieldReaders;
  private readonly narrowings = new Map<string, IndexNarrowing>();

  constructor(readonly input: PlanInput) {
    const { clause, hints, requested, defaultLatest, fields } = input;
    this.fields = fields;
    this.clause = combine(
      'and',
      conjuncts(clause).filter((part) => !isTimeModifier(part)),
    );
    this.hints = hints;
    const own = rangeOf(clause);
    const earliest = Number.isFinite(own.earliest) ? own.earliest : requested.earliest;
    const latest = Number.isFinite(own.latest) ? own.latest : requested.latest;
    // As in Splunk, earliest=0 means all time.
    this.endsByDefault = earliest > 0 && !Number.isFinite(latest) && Number.isFinite(defaultLatest);
    this.range = {
      earliest: earliest === 0 ? ALL_TIME.earliest : earliest,
      latest: this.endsByDefault ? defaultLatest : latest,
    };
    if (earliest > this.range.latest) {
      throw new LogidxError('BAD_QUERY', {
        message: `The earliest time, ${isoTime(earliest)}, is after the latest, ${isoTime(this.range.latest)}.`,
        remedy: this.endsByDefault
          ? 'With no latest time a search ends now. Give one, or write the past with a minus: -1h.'
          : 'Swap them.',
      });
    }
  }

  narrowingFor(index: string): IndexNarrowing {
    let known = this.narrowings.get(index);
    if (!known) {
      const { need: own, isExact } = narrowingOf(forIndex(this.clause, index), this.fields);
      const need = join('and', [
        own,
        ...this.hints.map((hint) => narrowingOf(forIndex(hint, index), this.fields).need),
      ]);
      known = { need, isExact, terms: filterTerms(need) };
      this.narrowings.set(index, known);
    }
    return known;
  }
}

/** What the leading filters require of every event, before any step has changed one. */
export function hintsOf(steps: readonly Step[]): Clause[] {
  const hints: Clause[] = [];
  for (const { command } of steps) {
    if (command.kind !== 'streaming' || !command.requires) break;
    hints.push(command.requires);
  }
  return hints;
}

function isTimeModifier(clause: Clause): clause is TimeTest {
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

/** Within one index, a test of `index` is simply true or false. */
function forIndex(clause: Clause, index: string): Clause {
  return mapTests(clause, (test) => {
    if (test.kind !== 'field' || test.field !== 'index') return test;
    return valueTest(test)(index) ? EVERYTHING : NOTHING;
  });
}
