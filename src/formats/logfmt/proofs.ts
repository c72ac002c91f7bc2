/** The fields of a line of pairs that come from a few of its columns. The line must be read as plain text. */

import { fill, type Skeleton } from '../../event/skeleton.js';
import { LOOSE, QUOTED } from '../../event/skeleton-codes.js';
import { usualLevelAt } from '../level/usual.js';
import { type CellProof, markedHole, markOf, type Proof, standIn } from '../proof.js';
import { TextPairs } from './fields.js';
import { Pairs } from './pairs.js';

/** A value with none of the signs that end it early, or that its reader takes off. */
const PLAIN_VALUE = /^[^\s,;&()[\]{}=>\\](?:[^,;&()[\]{}\\]*[^\s,;&()[\]{}\\])?$/;
/** A word that neither names a level nor opens a bracket, so that the search for a header's level passes over it. */
const SIMPLE_WORD = /^[a-z\d_.-]*(?:[:/][a-z\d_.-]*\d)?$/;

function reader(quote: string): CellProof['read'] {
  return (value) => {
    if (PLAIN_VALUE.test(value)) return value;
    const pairs = new Pairs(`k=${quote}${value}${quote}`);
    // An empty value is no field, so a later pair may give it.
    return (pairs.next() && pairs.keyStart === 0 && pairs.value()) || undefined;
  };
}

const [readBare, readQuoted] = [reader(''), reader('"')];

export function pairProofs(skeleton: Skeleton, name: string): Proof[] {
  // A log4j header outranks a pair with either of these names.
  if (name === 'thread' || name === 'logger') return [];
  const { holes } = skeleton;
  const marked = fill(skeleton, (hole, i) => (hole.before === '' ? standIn(hole) : markOf(hole, i)));
  const hole = markedHole(new TextPairs(marked, false).field(name === '_level' ? 'level' : name));
  if (hole === undefined || holes.slice(0, hole + 1).some(({ role }) => role === LOOSE)) return [];
  const read = holes[hole].role === QUOTED ? readQuoted : readBare;
  if (name !== 'level' && name !== '_level') return [{ hole, read }];

  const deciding = [...holes.keys()].filter((i) => i <= hole && holes[i].sampleTime === undefined);
  if (name === '_level')
    return deciding.length === 1 ? [{ holes: [hole], holds: (probe) => usualLevelAt(probe) > 0 }] : [];
  // A level in the words before the pair would overrule it.
  if (!/(?:^| )level="?$/.test(holes[hole].before) || deciding.at(-1) !== hole) return [];
  const holds = (_probe: string, values: readonly string[]): boolean =>
    values.every((value, i) => (i === values.length - 1 ? /^\w+$/ : SIMPLE_WORD).test(value));
  return deciding.length === 1 || holes[deciding[0]].role === QUOTED ? [{ hole, read }] : [{ holes: deciding, holds }];
}
