/** Finds the times that a query sets apart from its search clause's range, which that range alone would not show. */

import { type Clause, testsOf } from '../../match/clause.js';
import { isOldTimeModifier, isTimeModifier } from '../../match/time-modifiers.js';
import type { Pipeline, Step } from '../../spl/command.js';

/** These keep no parsed form of the clauses in their arguments. */
const HOLDS_CLAUSES = ['tstats', 'metadata', 'map', 'foreach', 'appendpipe'];

/** How many time modifiers of this field the clause has, wherever they stand. */
export function countModifiers(clause: Clause | undefined, field: '_time' | '_indextime' = '_time'): number {
  return clause ? testsOf(clause).filter((test) => test.kind === 'time' && test.field === field).length : 0;
}

export function subsearchesOf({ filter, steps }: Pipeline): Pipeline[] {
  return [filter, ...steps].flatMap((part) => part?.subsearches ?? []);
}

/** Whether a later command or a subsearch has a time modifier, or the clause limits the time of indexing. */
export function hasInnerRange(pipeline: Pipeline): boolean {
  return (
    countModifiers(pipeline.filter?.clause, '_indextime') > 0 ||
    pipeline.steps.some(setsRange) ||
    subsearchesOf(pipeline).some((inner) => countModifiers(inner.filter?.clause) > 0 || hasInnerRange(inner))
  );
}

function setsRange({ name, text, command }: Step): boolean {
  if (name === 'search' && command.kind === 'streaming')
    return countModifiers(command.impliedClause) + countModifiers(command.impliedClause, '_indextime') > 0;
  const words = HOLDS_CLAUSES.includes(name) ? (text.match(/\b\w+(?=\s*=)/g) ?? []) : [];
  return words.some((word) => isTimeModifier(word) || isOldTimeModifier(word));
}
