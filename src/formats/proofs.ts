/** Finds the proofs of a field for one skeleton, from the formats that a source's events are read by. */

import type { Skeleton } from '../event/skeleton.js';
import { JSON_OBJECT } from '../event/skeleton-codes.js';
import { cellProofs } from './csv/proofs.js';
import { jsonProofs } from './json/proofs.js';
import { isLevelField } from './level/names.js';
import { mustBeNamed } from './parsed-event.js';
import { type Proof, unlessNamed } from './proof.js';
import type { SourceFormats } from './source-formats.js';
import { syslogProofs } from './syslog/proofs.js';
import { textProofs } from './text/proofs.js';
import { accessProofs } from './web/access-proofs.js';

/** The cheapest come first. The source's path must not give the field. */
export function proofsOf(skeleton: Skeleton, name: string, formats: SourceFormats): Proof[] {
  if (formats.hasDeclared) return [];
  const own = formats.table ? cellProofs(skeleton, name, formats.table) : ownProofs(skeleton, name, formats);
  const [first] = own;
  const isCheap = first !== undefined && ('hole' in first || first.unlessHas !== undefined || first.holes.length === 0);
  const isAbsentUnlessNamed = !isCheap && !formats.table && !isLevelField(name) && mustBeNamed(name);
  const proofs = isAbsentUnlessNamed ? [...unlessNamed(name), ...own] : own;
  // An escape can hide a name.
  return skeleton.isEscaped ? proofs.filter((proof) => !('unlessHas' in proof)) : proofs;
}

function ownProofs(skeleton: Skeleton, name: string, { own }: SourceFormats): Proof[] {
  // No other format opens as a JSON object does.
  if (!own?.parse) return skeleton.grammar === JSON_OBJECT ? jsonProofs(skeleton, name) : textProofs(skeleton, name);
  if (own.name === 'json') return jsonProofs(skeleton, name);
  if (own.name === 'syslog') return syslogProofs(skeleton, name);
  return own.name === 'access_combined' ? accessProofs(skeleton, name, own.gives?.(name) === true) : [];
}
