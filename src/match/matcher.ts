/**
 * Decides whether a clause holds, for a stored event or for a row further down a pipeline.
 *
 * Invariant: this is the only judge. The index may spare it events that cannot match, and nothing more.
 */

import { detached } from '../base/text.js';
import { type EventCursor, eventFieldReader, indexedValue, ownName, type Value } from '../events/event-fields.js';
import { foldCase } from '../terms/tokenizer.js';
import { toMicros } from '../time/calendar.js';
import { type Clause, combine, conjuncts, type FieldTest } from './clause.js';
import { segmentTest, type TextTest, termTest } from './text-match.js';
import { severityTest, subnetTest, type ValueTest, valueTest } from './value-match.js';

export type Matcher<Subject> = (subject: Subject) => boolean;

export type Reader<Subject> = (subject: Subject) => Value | undefined;

/** How the matcher gets at the fields of a subject. */
export interface Access<Subject> {
  field(name: string): Reader<Subject>;
  indexedField(name: string): Reader<Subject>;
}

export const EVENT_ACCESS: Access<EventCursor> = {
  field: eventFieldReader,
  indexedField: (name) => (event) => indexedValue(event.stream, ownName(name)),
};

export function compileMatcher<Subject>(clause: Clause, access: Access<Subject>): Matcher<Subject> {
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
      const operand = compileMatcher(clause.operand, access);
      return (subject) => !operand(subject);
    }
    case 'and': {
      const operands = clause.operands.map((operand) => compileMatcher(operand, access));
      return (subject) => operands.every((operand) => operand(subject));
    }
    case 'or': {
      const operands = compileAlternatives(clause.operands, access);
      return (subject) => operands.some((operand) => operand(subject));
    }
  }
}

/**
 * Alternatives come by the thousand from IN and subsearches. Those that require a field to equal a value are filed
 * under it, so that a subject meets only the ones that it could match.
 */
function compileAlternatives<Subject>(operands: readonly Clause[], access: Access<Subject>): Matcher<Subject>[] {
  const restsByField = new Map<string, Map<string, Clause[]>>();
  const others: Matcher<Subject>[] = [];
  for (const operand of operands) {
    const parts = conjuncts(operand);
    const test = parts.find((part): part is FieldTest => part.kind === 'field' && isPlainEquality(part));
    if (!test) {
      others.push(compileMatcher(operand, access));
      continue;
    }
    const byValue = restsByField.get(test.field) ?? new Map<string, Clause[]>();
    const rests = byValue.get(foldCase(test.value)) ?? [];
    rests.push(
      combine(
        'and',
        parts.filter((part) => part !== test),
      ),
    );
    restsByField.set(test.field, byValue.set(foldCase(test.value), rests));
  }
  const filed = [...restsByField].map(([field, byValue]) => filedMatcher(access.field(field), byValue, access));
  return [...filed, ...others];
}

function filedMatcher<Subject>(
  read: Reader<Subject>,
  restsByValue: ReadonlyMap<string, readonly Clause[]>,
  access: Access<Subject>,
): Matcher<Subject> {
  const compiled = new Map<string, Matcher<Subject>>();
  const holdsWith = (subject: Subject, value: string): boolean => {
    const rests = restsByValue.get(value);
    if (!rests) return false;
    if (!compiled.has(value)) compiled.set(detached(value), compileMatcher(combine('or', rests), access));
    return (compiled.get(value) as Matcher<Subject>)(subject);
  };
  return (subject) => {
    const value = read(subject);
    if (value === undefined) return false;
    if (typeof value !== 'object') return holdsWith(subject, foldCase(String(value)));
    return value.some((one) => holdsWith(subject, foldCase(one)));
  };
}

function isPlainEquality({ comparison, matchCase, value }: FieldTest): boolean {
  return comparison === '=' && !matchCase && !value.includes('*') && !subnetTest(value);
}

/** A field that is absent passes no test, and a multivalue field passes if any of its values does. */
function anyValue<Subject>(read: Reader<Subject>, test: ValueTest): Matcher<Subject> {
  return (subject) => {
    const value = read(subject);
    if (value === undefined) return false;
    return typeof value === 'object' ? value.some(test) : test(String(value));
  };
}
