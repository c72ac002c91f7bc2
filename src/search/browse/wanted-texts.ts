/** Lists the texts that a clause looks for, so that they can be highlighted in the events that it found. */

import { DEFAULT_FIELD_NAMES } from '../../fields/event-fields.js';
import type { Clause } from '../../match/clause.js';

export function wantedTexts(clause: Clause): string[] {
  if (clause.kind === 'and' || clause.kind === 'or') return clause.operands.flatMap(wantedTexts);
  if (clause.kind === 'text' || clause.kind === 'segment') return [clause.pattern];
  const isInText = clause.kind === 'field' && clause.comparison === '=' && !DEFAULT_FIELD_NAMES.includes(clause.field);
  return isInText ? [clause.value, ...(clause.value.includes('*') ? [] : [`${clause.field}=${clause.value}`])] : [];
}
