/** What a stream's labels settle of a clause, and a quick test that spares most of its events the clause's matcher. */

import type { Stream } from '../event/events.js';
import { type EventCursor, STREAM_FIELDS } from '../fields/event-fields.js';
import type { Clause, FieldTest } from '../match/clause.js';
import { readings } from '../match/text-match.js';
import { type ValueTest, valueTest } from '../match/value-match.js';

/** Each match has one of these, in lower case. Undefined if nothing is known. */
export type Words = readonly string[] | undefined;

/** True if every event of the stream matches, and false if none does. */
export type Settled = boolean | Words;

type StreamField = (typeof STREAM_FIELDS)[number];

const valueTests = new WeakMap<FieldTest, ValueTest>();
/** One pass over a text finds any word of a list. */
const patterns = new WeakMap<readonly string[], RegExp>();

export function settle(clause: Clause, stream: Stream): Settled {
  switch (clause.kind) {
    case 'text':
      return /^\w+$/.test(clause.pattern) ? [clause.pattern.toLowerCase()] : undefined;
    case 'field':
      return STREAM_FIELDS.includes(clause.field as StreamField) ? passes(clause, stream) : undefined;
    case 'not': {
      const settled = settle(clause.operand, stream);
      return typeof settled === 'boolean' ? !settled : undefined;
    }
    case 'and':
    case 'or':
      return settleOperands(clause.kind, clause.operands, stream);
    default:
      return undefined;
  }
}

function settleOperands(kind: 'and' | 'or', operands: readonly Clause[], stream: Stream): Settled {
  const deciding = kind === 'or';
  const open: Words[] = [];
  for (const operand of operands) {
    const settled = settle(operand, stream);
    if (settled === deciding) return deciding;
    if (typeof settled !== 'boolean') open.push(settled);
  }
  if (open.length <= 1) return open.length === 0 ? !deciding : open[0];
  const known = open.filter((words) => words !== undefined);
  if (kind === 'and') return known.sort((a, b) => a.length - b.length)[0];
  return known.length < open.length ? undefined : [...new Set(known.flat())];
}

function passes(test: FieldTest, stream: Stream): boolean {
  let fits = valueTests.get(test);
  if (!fits) {
    fits = valueTest(test);
    valueTests.set(test, fits);
  }
  return fits(stream[test.field as StreamField]);
}

/** It also passes an event that has a word only inside a longer one. */
export function hasAnyWord(event: EventCursor, words: readonly string[]): boolean {
  if (words.length === 0) return false;
  let pattern = patterns.get(words);
  if (!pattern) {
    pattern = new RegExp(words.join('|'));
    patterns.set(words, pattern);
  }
  for (const text of readings(event.text, false)) if (pattern.test(text)) return true;
  return false;
}
