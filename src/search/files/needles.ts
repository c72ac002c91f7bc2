/** Turns an index query into texts that a match must have, for logs that have no index. */

import type { Needle } from '../../event/log-files.js';
import { STREAM_FIELDS } from '../../fields/event-fields.js';
import { FIELD_KEY } from '../../terms/key-kinds.js';
import { type IndexQuery, textQuery } from '../prune/index-query.js';

type Needles = readonly Needle[];

/** A shorter piece of a word is in nearly every block. */
const MIN_PIECE_BYTES = 3;

/** A match has a needle of each list. Nothing matches if a list is empty. */
export function needlesOf(query: IndexQuery): Needles[] {
  switch (query.kind) {
    case 'term':
      if (query.key[0] !== FIELD_KEY) return inText(query.label, true, true);
      return ofIndexed(query.label.split('::')[0], query.label.split('::').at(-1) as string);
    case 'values':
      return query.source?.comparison === '=' && !query.source.value.includes('/')
        ? ofIndexed(query.field, query.source.value)
        : [];
    case 'prefix':
    case 'suffix':
    case 'infix':
      return inText(query.text, query.kind === 'prefix', query.kind === 'suffix');
    case 'named':
      return needlesOf(query.operand);
    case 'and':
      return query.operands.flatMap(needlesOf);
    case 'or': {
      const alternatives = query.operands.map((operand) => needlesOf(operand).sort(byRarity)[0]);
      if (alternatives.includes(undefined as never)) return [];
      return [[...new Map(alternatives.flat().map((needle) => [JSON.stringify(needle), needle])).values()]];
    }
    case 'not':
    case 'keys':
      return [];
  }
}

/** An indexed field's value is written somewhere in its file. That of a default field need not be. */
function ofIndexed(field: string, value: string): Needles[] {
  return (STREAM_FIELDS as readonly string[]).includes(field) ? [] : needlesOf(textQuery(value));
}

/** Letters beyond ASCII that have a case are left out, since their bytes differ with it. */
function inText(text: string, startsWord: boolean, endsWord: boolean): Needles[] {
  if (/^[ -~]+$/.test(text)) return [[{ text, startsWord, endsWord }]];
  const pieces = text.split(/[^\0-\x7f\p{Lo}\p{N}]|(?![\0-\x7f])\p{Cased}/u);
  return pieces
    .filter((piece) => Buffer.byteLength(piece) >= MIN_PIECE_BYTES)
    .map((piece) => [{ text: piece, startsWord: false, endsWord: false }]);
}

/** A guess: few needles, and long ones. */
function byRarity(a: Needles, b: Needles): number {
  const commonness = (needles: Needles): number => needles.reduce((sum, { text }) => sum + 1 / text.length, 0);
  return commonness(a) - commonness(b);
}
