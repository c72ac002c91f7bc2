/** Decides which events a rule applies to. Most streams are decided whole, without reading an event. */

import type { RuleScope } from '../config/definitions.js';
import type { Stream } from '../event/events.js';
import { type EventCursor, STREAM_FIELDS } from '../fields/event-fields.js';
import { type Clause, combine } from '../match/clause.js';
import { compileMatcher, EVENT_ACCESS, type Matcher } from '../match/matcher.js';
import { valueTest } from '../match/value-match.js';
import { compilePattern } from '../spl/regex/index.js';
import type { Derivation, FieldSet, Scope } from './derivation.js';
import type { Names } from './names.js';
import { wordsTest } from './required-words.js';
import { defined } from './rule.js';

type StreamTest = (stream: Stream) => boolean | undefined;

export function scopeOfRule(rule: RuleScope, names: Names, fields: FieldSet): Scope {
  const { origin, where, sourceRegex } = rule;
  const clauseOf = (): Clause => {
    const own = where === undefined ? [] : [names.clauseOf({ name: 'where', text: where, origin })];
    return combine('and', [names.expand(patternsOf(rule)), ...own]);
  };
  return new ClauseScope(clauseOf, fields, sourceTest(sourceRegex, origin));
}

/** For a rule that is chosen before any field is read, and so goes only by the names that a stream has stored. */
export function streamScope(rule: RuleScope, fields: FieldSet): Scope {
  return new ClauseScope(() => patternsOf(rule), fields, sourceTest(rule.sourceRegex, rule.origin));
}

export function patternsOf(rule: RuleScope): Clause {
  const tests = STREAM_FIELDS.flatMap((field) => {
    const equals = (value: string): Clause => ({ kind: 'field', field, comparison: '=', value, matchCase: false });
    return rule[field] ? [combine('or', rule[field].map(equals))] : [];
  });
  return combine('and', tests);
}

function sourceTest(regex: string | undefined, origin: string): ((source: string) => boolean) | undefined {
  return regex === undefined ? undefined : defined(origin, () => compilePattern(regex)).test;
}

export class ClauseScope implements Scope {
  private parsed: Clause | undefined;
  private streamTest: StreamTest | undefined;
  private matches: Matcher<EventCursor> | undefined;
  private mayMatch: Matcher<EventCursor> | undefined;
  private last: { stream?: Stream; verdict?: boolean } = {};
  private stamp = 0;
  private hasEvent = false;

  constructor(
    private readonly clauseOf: () => Clause,
    private readonly fields: FieldSet,
    private readonly fitsSource?: (source: string) => boolean,
  ) {}

  get clause(): Clause {
    this.parsed ??= this.clauseOf();
    return this.parsed;
  }

  derivationOf(name: string): Derivation {
    return this.fields.derivationOf(name);
  }

  ofStream(stream: Stream): boolean | undefined {
    if (stream === this.last.stream) return this.last.verdict;
    this.streamTest ??= streamTestOf(this.clause);
    this.last = { stream, verdict: this.fitsSource?.(stream.source) !== false && this.streamTest(stream) };
    return this.last.verdict;
  }

  readonly has = (event: EventCursor): boolean => {
    const verdict = this.ofStream(event.stream);
    if (verdict !== undefined) return verdict;
    if (event.stamp === this.stamp) return this.hasEvent;
    this.mayMatch ??= wordsTest(this.clause);
    if (!this.mayMatch(event)) return false;
    this.matches ??= compileMatcher(this.clause, {
      field: (name) => this.derivationOf(name).read,
      indexedField: EVENT_ACCESS.indexedField,
    });
    [this.hasEvent, this.stamp] = [this.matches(event), event.stamp];
    return this.hasEvent;
  };
}

function streamTestOf(clause: Clause): StreamTest {
  if (clause.kind === 'not') {
    const operand = streamTestOf(clause.operand);
    return (stream) => {
      const verdict = operand(stream);
      return verdict === undefined ? undefined : !verdict;
    };
  }
  if ('operands' in clause) {
    const operands = clause.operands.map(streamTestOf);
    const deciding = clause.kind === 'or';
    return (stream) => {
      const verdicts = operands.map((operand) => operand(stream));
      return verdicts.includes(deciding) ? deciding : verdicts.includes(undefined) ? undefined : !deciding;
    };
  }
  const field = clause.kind === 'field' && STREAM_FIELDS.find((name) => name === clause.field);
  if (!field) return () => undefined;
  const passes = valueTest(clause);
  return (stream) => passes(stream[field]);
}
