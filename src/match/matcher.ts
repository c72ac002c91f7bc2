/**
 * Decides whether a clause holds, for a stored event or for a row further down a pipeline.
 *
 * Invariant: this is the only judge. The index may spare it events that cannot match, and nothing more.
 */

import { type EventCursor, eventFieldReader, indexedValue, ownName, type Value } from '../events/event-fields.js';
import { foldCase } from '../terms/tokenizer.js';
import { toMicros } from '../time/calendar.js';
import type { Clause, FieldTest } from './clause.js';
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

/** A list of a field's values, from IN or a subsearch, reads the field once and looks it up in a set. */
function compileAlternatives<Subject>(operands: readonly Clause[], access: Access<Subject>): Matcher<Subject>[] {
  const valuesByField = new Map<string, Set<string>>();
  const others: Matcher<Subject>[] = [];
  for (const operand of operands) {
    if (operand.kind === 'field' && isPlainEquality(operand)) {
      valuesByField.set(
        operand.field,
        (valuesByField.get(operand.field) ?? new Set<string>()).add(foldCase(operand.value)),
      );
    } else {
      others.push(compileMatcher(operand, access));
    }
  }
  const lists = [...valuesByField].map(([field, values]) =>
    anyValue(access.field(field), (value) => values.has(foldCase(value))),
  );
  return [...lists, ...others];
}

export function isPlainEquality({ comparison, matchCase, value }: FieldTest): boolean {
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
