/** Warns of each event type and tag that nothing defines, since finding no events looks like good news. */

import type { Names } from '../../knowledge/names.js';
import { type Clause, conjuncts, testsOf } from '../../match/clause.js';

interface Warned {
  readonly isSubsearch: boolean;
  readonly warningsIfEmpty: Set<string>;
  warn(message: string): void;
}

export function reportUnknownLabels(context: Warned, clause: Clause, names: Names): void {
  for (const part of conjuncts(clause)) {
    const reasons = testsOf(part).map((test) => names.whyUnknown(test));
    // If events match such a part all the same, they have a field of that name, and the user meant that.
    const alternatives = part.kind === 'or' ? part.operands : [part];
    const needsOwnField = !reasons.includes(undefined) && alternatives.every(({ kind }) => kind === 'field');
    for (const reason of reasons) {
      if (reason && needsOwnField && !context.isSubsearch) context.warningsIfEmpty.add(reason);
      else if (reason) context.warn(reason);
    }
  }
}
