/** Decides which events a rule applies to. Most streams are decided whole, without reading an event. */

import type { RuleScope } from '../config/definitions.js';
import type { Stream } from '../event/events.js';
import { type EventCursor, STREAM_FIELDS } from '../fields/event-fields.js';
import { type Clause, combine } from '../match/clause.js';
import { compileMatcher, EVENT_ACCESS, type Matcher } from '../match/matcher.js';
import { compilePattern } from '../spl/regex/index.js';
import type { Derivation, FieldSet, Scope } from './derivation.js';
import type { Names } from './names.js';
import { hasAnyWord, type Settled, settle, type Words } from './required-words.js';
import { defined } from './rule.js';

interface ScopeOptions {
  readonly fitsSource?: (source: string) => boolean;
  readonly isUnconditional?: boolean;
  readonly isBuiltIn?: boolean;
}

export function scopeOfRule(rule: RuleScope, names: Names, fields: FieldSet, isBuiltIn = false): Scope {
  const { origin, where } = rule;
  const clauseOf = (): Clause => {
    const own = where === undefined ? [] : [names.clauseOf({ name: 'where', text: where, origin })];
    return combine('and', [names.expand(patternsOf(rule)), ...own]);
  };
  return new ClauseScope(clauseOf, fields, { ...optionsOf(rule), isBuiltIn });
}

/** For a rule that is chosen before any field is read, and so goes only by the names that a stream has stored. */
export function streamScope(rule: RuleScope, fields: FieldSet): Scope {
  return new ClauseScope(() => patternsOf(rule), fields, optionsOf(rule));
}

export function patternsOf(rule: RuleScope): Clause {
  const tests = STREAM_FIELDS.flatMap((field) => {
    const equals = (value: string): Clause => ({ kind: 'field', field, comparison: '=', value, matchCase: false });
    return rule[field] ? [combine('or', rule[field].map(equals))] : [];
  });
  return combine('and', tests);
}

function optionsOf(rule: RuleScope): ScopeOptions {
  const { sourceRegex, origin, where } = rule;
  return {
    fitsSource: sourceRegex === undefined ? undefined : defined(origin, () => compilePattern(sourceRegex)).test,
    isUnconditional: where === undefined && STREAM_FIELDS.every((field) => !rule[field]),
  };
}

export class ClauseScope implements Scope {
  readonly isUnconditional: boolean;
  readonly isBuiltIn: boolean;
  private readonly fitsSource: ScopeOptions['fitsSource'];
  private parsed: Clause | undefined;
  private matches: Matcher<EventCursor> | undefined;
  private stream: Stream | undefined;
  private settled: Settled;
  private stamp = 0;
  private hasEvent = false;

  constructor(
    private readonly clauseOf: () => Clause,
    private readonly fields: FieldSet,
    { fitsSource, isUnconditional = false, isBuiltIn = false }: ScopeOptions = {},
  ) {
    this.fitsSource = fitsSource;
    this.isUnconditional = isUnconditional;
    this.isBuiltIn = isBuiltIn;
  }

  get clause(): Clause {
    this.parsed ??= this.clauseOf();
    return this.parsed;
  }

  derivationOf(name: string): Derivation {
    return this.fields.derivationOf(name);
  }

  ofStream(stream: Stream): boolean | undefined {
    const settled = this.settledIn(stream);
    return typeof settled === 'boolean' ? settled : undefined;
  }

  wordsIn(stream: Stream): Words {
    const settled = this.settledIn(stream);
    return settled === true ? undefined : settled === false ? [] : settled;
  }

  private settledIn(stream: Stream): Settled {
    if (stream === this.stream) return this.settled;
    const { clause } = this;
    this.settled = this.fitsSource?.(stream.source) !== false && settle(clause, stream);
    this.stream = stream;
    return this.settled;
  }

  readonly has = (event: EventCursor): boolean => {
    const settled = this.settledIn(event.stream);
    if (typeof settled === 'boolean') return settled;
    if (event.stamp === this.stamp) return this.hasEvent;
    // The matcher may read a field before it looks for a word.
    if (settled && !hasAnyWord(event, settled)) return false;
    this.matches ??= compileMatcher(this.clause, {
      field: (name) => this.derivationOf(name).read,
      indexedField: EVENT_ACCESS.indexedField,
    });
    [this.hasEvent, this.stamp] = [this.matches(event), event.stamp];
    return this.hasEvent;
  };
}
