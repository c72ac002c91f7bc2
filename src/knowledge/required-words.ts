/** A quick test that spares most events a scope's matcher, which may read a field before it looks for a word. */

import type { Stream } from '../event/events.js';
import { type EventCursor, STREAM_FIELDS } from '../fields/event-fields.js';
import type { Clause } from '../match/clause.js';
import { readings } from '../match/text-match.js';
import { valueTest } from '../match/value-match.js';

/** Each match has one of these, in lower case. Undefined if nothing is known. */
type Words = readonly string[] | undefined;

/** The test fails only for an event that cannot match the clause. */
export function wordsTest(clause: Clause): (event: EventCursor) => boolean {
  const wordsIn = wordsOf(clause);
  let last: { readonly stream: Stream; readonly words: Words } | undefined;
  return (event) => {
    const { stream } = event;
    if (last?.stream !== stream) last = { stream, words: wordsIn(stream) };
    if (!last.words) return true;
    for (const text of readings(event.text, false)) for (const word of last.words) if (text.includes(word)) return true;
    return false;
  };
}

function wordsOf(clause: Clause): (stream: Stream) => Words {
  if (clause.kind === 'text') {
    const words = /^\w+$/.test(clause.pattern) ? [clause.pattern.toLowerCase()] : undefined;
    return () => words;
  }
  if ('operands' in clause) {
    const operands = clause.operands.map(wordsOf);
    return (stream) => {
      const lists = operands.map((operand) => operand(stream));
      const known = lists.filter((list) => list !== undefined);
      if (clause.kind === 'and') return known.sort((a, b) => a.length - b.length)[0];
      return known.length < lists.length ? undefined : [...new Set(known.flat())];
    };
  }
  const field = clause.kind === 'field' && STREAM_FIELDS.find((name) => name === clause.field);
  if (!field) return () => undefined;
  const passes = valueTest(clause);
  return (stream) => (passes(stream[field]) ? undefined : []);
}
