/**
 * Decides whether a clause holds, for a stored event or for a row further down a pipeline.
 *
 * Invariant: only this decides a match. The index may skip events that cannot match, and nothing more.
 */

import { groupBy } from '../base/group-by.js';
import type { EventCursor, Value } from '../fields/event-fields.js';
import { DEFAULT_FIELD_NAMES, eventFieldReader, indexedValue, ownName } from '../fields/event-fields.js';
import { foldCase } from '../terms/tokenizer.js';
import { toMicros } from '../time/calendar.js';
import { type Clause, combine, conjuncts, type FieldTest, testedFields } from './clause.js';
import { PatternIndex } from './pattern-index.js';
import { readings, segmentTest, type TextTest, termTest } from './text-match.js';
import { anyEqualsTest, ValueList } from './value-list.js';
import { severityTest, type ValueTest, valueTest } from './value-match.js';

export type Matcher<Subject> = (subject: Subject) => boolean;

export type Reader<Subject> = (subject: Subject) => Value | undefined;

/** How the matcher gets at the fields of a subject. */
export interface Access<Subject> {
  field(name: string): Reader<Subject>;
  indexedField(name: string): Reader<Subject>;
  /** Reads those of the fields that a subject has, and perhaps others, in one pass. */
  fields?(names: readonly string[]): (subject: Subject) => ReadonlyMap<string, Value>;
}

export const EVENT_ACCESS: Access<EventCursor> = {
  field: eventFieldReader,
  indexedField: (name) => (event) => indexedValue(event.stream, ownName(name)),
};

type IndexedTest = Extract<Clause, { kind: 'indexed' }>;
type TermTest = Extract<Clause, { kind: 'text' | 'segment' }>;

/** Below this many terms, looking for each by itself is faster than a `PatternIndex`. */
const MANY_TERMS = 16;
/** Below this many fields, reading each by itself is faster than reading them all in one pass. */
export const MANY_FIELDS = 24;

export function compileMatcher<Subject>(clause: Clause, access: Access<Subject>): Matcher<Subject> {
  const { fields, indexedField } = access;
  const names = testedFields(clause);
  const field = memoize((name) => access.field(name));
  if (!fields || names.length < MANY_FIELDS) return compile(clause, { field, indexedField });

  // The fields are read when a test first asks for one, and kept while the subject is judged.
  const readAll = fields.call(access, names);
  const named = new Set(names.filter((name) => !DEFAULT_FIELD_NAMES.includes(name)));
  let values: ReadonlyMap<string, Value> | undefined;
  const valuesOf = (subject: Subject): ReadonlyMap<string, Value> => {
    values ??= readAll(subject);
    return values;
  };
  const matches = compile(clause, {
    field: (name) => (named.has(name) ? (subject) => valuesOf(subject).get(name) : field(name)),
    indexedField,
    fields: () => valuesOf,
  });
  return (subject) => {
    values = undefined;
    return matches(subject);
  };
}

/** Caches by name, because a reader can be costly to make and thousands of tests may name one field. */
function memoize<T>(make: (name: string) => T): (name: string) => T {
  const made = new Map<string, T>();
  return (name) => made.get(name) ?? (made.set(name, make(name)).get(name) as T);
}

function compile<Subject>(clause: Clause, access: Access<Subject>): Matcher<Subject> {
  const onText = (test: TextTest): Matcher<Subject> => anyValue(access.field('_raw'), test);
  switch (clause.kind) {
    case 'text':
      return onText(termTest(clause.pattern, clause.matchCase));
    case 'segment':
      return onText(segmentTest(clause.pattern));
    case 'field':
      return anyValue(access.field(clause.field), severityTest(clause) ?? valueTest(clause));
    case 'indexed':
      return anyValue(
        access.indexedField(clause.field),
        valueTest({ comparison: '=', value: clause.value, matchCase: false }),
      );
    case 'time': {
      const { bound, micros } = clause;
      const read = access.field(clause.field);
      return (subject) => {
        const time = toMicros(Number(read(subject)));
        return bound === 'earliest' ? time >= micros : time < micros;
      };
    }
    case 'subsearch':
      throw new Error('A subsearch must be replaced by its result before matching.');
    case 'not': {
      const operand = compile(clause.operand, access);
      return (subject) => !operand(subject);
    }
    case 'and': {
      const operands = compileConjuncts(clause.operands, access);
      return (subject) => operands.every((operand) => operand(subject));
    }
    case 'or': {
      const operands = compileAlternatives(clause.operands, access);
      return (subject) => operands.some((operand) => operand(subject));
    }
  }
}

/**
 * People who filter out noise write exclusions by the hundred. `NOT a NOT b` is `NOT (a OR b)`, and `k!=a k!=b` is
 * nearly the same, so each kind is compiled to one lookup in a list.
 */
function compileConjuncts<Subject>(operands: readonly Clause[], access: Access<Subject>): Matcher<Subject>[] {
  const isUnequal = (part: Clause): part is FieldTest => part.kind === 'field' && part.comparison === '!=';
  const negated = operands.flatMap((part) => (part.kind === 'not' ? [part.operand] : []));
  const others: Clause[] = operands.filter((part) => part.kind !== 'not' && !isUnequal(part));
  if (negated.length > 0) others.push({ kind: 'not', operand: combine('or', negated) });
  const unequal = groupBy(operands.filter(isUnequal), ({ field }) => field);
  return [
    ...others.map((part) => compile(part, access)),
    ...Array.from(unequal.values(), (tests) => unequalToAll(tests, access)),
  ];
}

/** The tests are all `!=`, of one field. A multivalue may pass each by a different one of its values. */
function unequalToAll<Subject>(tests: readonly FieldTest[], access: Access<Subject>): Matcher<Subject> {
  if (tests.length === 1) return compile(tests[0], access);
  const read = access.field(tests[0].field);
  const list = new ValueList(tests.map(({ value }) => value));
  const differs = tests.map(valueTest);
  return (subject) => {
    const value = read(subject);
    if (value === undefined) return false;
    const values = typeof value === 'object' ? value : [String(value)];
    return !list.some(values[0], (number) => !values.some(differs[number]));
  };
}

/** An alternative, with the test that it is looked up by. */
interface Keyed<Test> {
  readonly test: Test;
  readonly operand: Clause;
}

/**
 * IN and subsearches give alternatives by the thousand. Each is keyed by a value or term that it requires, so that a
 * subject is tested only against those that it could match.
 */
function compileAlternatives<Subject>(operands: readonly Clause[], access: Access<Subject>): Matcher<Subject>[] {
  const byValue: Keyed<FieldTest>[] = [];
  const byTerm: Keyed<TermTest>[] = [];
  const indexed: IndexedTest[] = [];
  const others: Clause[] = [];
  for (const operand of operands) {
    const parts = conjuncts(operand);
    const equalities = parts.filter((part): part is FieldTest => part.kind === 'field' && part.comparison === '=');
    const test = equalities.find(({ value }) => !value.includes('*')) ?? equalities.find(({ value }) => value !== '*');
    const term = parts.find((part): part is TermTest => part.kind === 'text' || part.kind === 'segment');
    if (test) byValue.push({ test, operand });
    else if (term) byTerm.push({ test: term, operand });
    else if (operand.kind === 'indexed') indexed.push(operand);
    else others.push(operand);
  }
  const byIndexedField = [...groupBy(indexed, ({ field }) => field)].map(([field, tests]) =>
    anyValue(access.indexedField(field), anyEqualsTest(tests.map(({ value }) => value))),
  );
  const areTermsFew = byTerm.length < MANY_TERMS;
  return [
    ...byFieldMatchers(byValue, access),
    ...byIndexedField,
    ...(areTermsFew ? byTerm.map(({ operand }) => compile(operand, access)) : [byTermMatcher(byTerm, access)]),
    ...others.map((operand) => compile(operand, access)),
  ];
}

/** If the tests name many fields, a subject is tested only on the fields that it has. */
function byFieldMatchers<Subject>(keyed: readonly Keyed<FieldTest>[], access: Access<Subject>): Matcher<Subject>[] {
  const groups = groupBy(keyed, ({ test }) => test.field);
  const matchers = new Map(Array.from(groups, ([field, group]) => [field, byValueMatcher(group, access)]));
  const read = matchers.size >= MANY_FIELDS && access.fields?.([...matchers.keys()]);
  if (!read) return [...matchers.values()];
  return [
    (subject) => {
      for (const field of read(subject).keys()) if (matchers.get(field)?.(subject)) return true;
      return false;
    },
  ];
}

/** The tests are all `=`, of one field. Alternatives with the same test are keyed again, by the rest of their parts. */
function byValueMatcher<Subject>(keyed: readonly Keyed<FieldTest>[], access: Access<Subject>): Matcher<Subject> {
  const read = access.field(keyed[0].test.field);
  const groups = [...groupBy(keyed, ({ test }) => `${Number(test.matchCase)}${test.value}`).values()];
  const list = new ValueList(groups.map(([{ test }]) => test.value));
  const holds = lazily(groups.length, (number) => {
    const group = groups[number];
    const fits = valueTest(group[0].test);
    const rests = group.map(({ test, operand }) => conjuncts(operand).filter((part) => part !== test));
    const alternatives = rests.map((rest) => combine('and', rest));
    const restHolds = compile(combine('or', alternatives), access);
    return (subject: Subject, value: string) => fits(value) && restHolds(subject);
  });
  const isPlain = groups.map(([{ test, operand }]) => test === operand && !test.matchCase && !test.value.includes('*'));
  const holdsWith = (subject: Subject, value: string): boolean =>
    list.some(value, (number) => isPlain[number] || holds(number)(subject, value));
  return (subject) => {
    const value = read(subject);
    if (value === undefined) return false;
    return typeof value === 'object' ? value.some((one) => holdsWith(subject, one)) : holdsWith(subject, String(value));
  };
}

function byTermMatcher<Subject>(keyed: readonly Keyed<TermTest>[], access: Access<Subject>): Matcher<Subject> {
  const index = new PatternIndex(keyed.map(({ test }) => foldCase(test.pattern)));
  const matcher = lazily(keyed.length, (number) => compile(keyed[number].operand, access));
  const read = access.field('_raw');
  return (subject) => {
    const value = read(subject);
    if (value === undefined) return false;
    const holds = (number: number): boolean => matcher(number)(subject);
    const holdsIn = (text: string): boolean => readings(text, false).some((reading) => index.some(reading, holds));
    return typeof value === 'object' ? value.some(holdsIn) : holdsIn(String(value));
  };
}

/** Makes each item when it is first asked for, since most of a long list never are. */
function lazily<T>(count: number, make: (number: number) => T): (number: number) => T {
  const made = new Array<T | undefined>(count);
  return (number) => {
    made[number] ??= make(number);
    return made[number];
  };
}

/** A field that is absent passes no test, and a multivalue field passes if any of its values does. */
function anyValue<Subject>(read: Reader<Subject>, test: ValueTest): Matcher<Subject> {
  return (subject) => {
    const value = read(subject);
    if (value === undefined) return false;
    return typeof value === 'object' ? value.some(test) : test(String(value));
  };
}
