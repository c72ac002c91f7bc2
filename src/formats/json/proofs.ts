/** The fields of a JSON object that come from one of its columns. */

import { fill, type Skeleton } from '../../event/skeleton.js';
import { ARRAY, JSON_OBJECT } from '../../event/skeleton-codes.js';
import { decodeJsonEscapes } from '../../terms/decodings.js';
import { markedHole, markOf, type Proof } from '../proof.js';
import { isJsonObject, jsonField } from './fields.js';
import { JsonLayer } from './layer.js';
import { usualLevel } from './level.js';
import { objectLayer } from './records.js';

export function jsonProofs(skeleton: Skeleton, name: string): Proof[] {
  if (skeleton.grammar !== JSON_OBJECT) return [];
  const probe = fill(skeleton, markOf);
  if (!isJsonObject(probe) || name.includes('{}')) return [];
  if (name === '_level') return levelProofs(skeleton, probe);
  // Every kind of record gives its own members first.
  const hole = markedHole(jsonField(probe, 0, name));
  return hole === undefined || skeleton.holes[hole].role === ARRAY ? [] : [{ hole, read: decodeJsonEscapes }];
}

/** The usual key is among the first three, and decides the level whatever the other members say. */
function levelProofs({ holes, isEscaped }: Skeleton, probe: string): Proof[] {
  const hole = markedHole(jsonField(probe, 0, 'level'));
  const isPlainRecord = objectLayer(probe).constructor === JsonLayer && !probe.includes('"_TRANSPORT"');
  if (hole === undefined || isEscaped || !isPlainRecord || holes.some(({ role }) => role === ARRAY)) return [];
  return [{ holes: [hole], holds: (text) => usualLevel(text, 0) !== undefined }];
}
