/** The fields of plain text that come from a few of its columns. The text must have no format of its source's own. */

import { fill, type Skeleton } from '../../event/skeleton.js';
import { LEVEL, LOOSE, PAIRS, TEXT, TIME } from '../../event/skeleton-codes.js';
import { isLevelField } from '../level/names.js';
import { usualLevelAt } from '../level/usual.js';
import { pairProofs } from '../logfmt/proofs.js';
import { openingsOf, opensWithPairs } from '../openings.js';
import { type Proof, standIn, unlessNamed } from '../proof.js';
import { TextLayer } from './layer.js';

export function textProofs(skeleton: Skeleton, name: string): Proof[] {
  const { grammar, holes } = skeleton;
  const needsKey = !isLevelField(name) && !TextLayer.gives(name);
  if (grammar === PAIRS) {
    const firstPair = holes.find(({ role }) => role !== TIME);
    if (firstPair?.role === LOOSE || !opensWithPairs(fill(skeleton, standIn))) return [];
    const proofs = pairProofs(skeleton, name);
    return proofs.length === 0 && needsKey ? unlessNamed(name) : proofs;
  }
  if (grammar !== TEXT || !startsWithTime(skeleton)) return [];
  const afterTime = { holes: [...holes.keys()].slice(1), holds: (probe: string) => openingsOf(probe) === undefined };
  if (holes[1]?.role !== LEVEL) return [afterTime];
  const isUsual = (probe: string): boolean => usualLevelAt(probe) > 0;
  if (name === '_level') return [{ holes: [1], holds: isUsual }, afterTime];
  return [...(name === 'level' || needsKey ? unlessNamed(name, [1], isUsual) : []), afterTime];
}

/** Whether the event starts with its time, perhaps in brackets, where no field of plain text can include it. */
function startsWithTime({ holes: [first, second] }: Skeleton): boolean {
  return first.sampleTime !== undefined && second !== undefined && /^(?:|\[\]) /.test(first.before + second.before);
}
