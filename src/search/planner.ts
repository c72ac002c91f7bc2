/** Plans a search: what to ask of the index, and which commands to push down to the threads that scan the buckets. */

import { type Clause, combine, testsOf } from '../match/clause.js';
import type { Step } from '../spl/command.js';
import { reportUnknownLabels } from './diagnostics/unknown-labels.js';
import { hintsOf, Plan } from './plan.js';
import type { QueryContext } from './query-context.js';
import { HAS_MATCHED, NO_ADDED_FIELDS } from './scan/added-fields.js';
import { FieldReaders } from './scan/field-readers.js';

/** A lookup takes over ten times its file's size in memory, in every thread that reads it. */
const MAX_WORKER_LOOKUP_BYTES = 1024 * 1024;

export function fitInWorkers(lookups: readonly string[], { store }: QueryContext): boolean {
  return lookups.every((name) => store.lookupBytes(name) <= MAX_WORKER_LOOKUP_BYTES);
}

/** With `isOpenEnded`, a range that has only a start is not shown as running to the present. */
export function planSearch(context: QueryContext, own: Clause, steps: readonly Step[], isOpenEnded = false): Plan {
  const written = context.terms ? combine('and', [own, HAS_MATCHED]) : own;
  // A search for words alone need not read the configuration, which saves start-up time. So make rows of its
  // matches with the context's readers, and not with the plan's.
  const readsFields = steps.length > 0 || testsOf(written).some(({ kind }) => kind === 'field');
  const fields = readsFields ? context.fields : new FieldReaders(NO_ADDED_FIELDS, context);
  for (const clause of [written, ...steps.flatMap(searchedBy)])
    reportUnknownLabels(context, clause, fields.knowledge.names);
  return new Plan({
    clause: fields.knowledge.names.expand(written),
    hints: hintsOf(steps),
    requested: context.settings.requested,
    now: isOpenEnded || context.countsFromData ? undefined : context.now,
    fields,
  });
}

function searchedBy({ name, command }: Step): Clause[] {
  return name === 'search' && command.kind === 'streaming' && command.impliedClause ? [command.impliedClause] : [];
}

/** The leading streaming steps, and one mergeable step right after them, are pushed down. The rest run in order. */
export function splitSteps(steps: readonly Step[], context: QueryContext): { pushedDown: Step[]; rest: Step[] } {
  // Every worker would run a step's subsearches again, and hold its own copy of the step's lookups.
  const fitsInWorkers = ({ subsearches, lookups = [] }: Step): boolean =>
    subsearches.length === 0 && fitInWorkers(lookups, context);
  const canPush = (step: Step | undefined, kind: string): boolean => step?.command.kind === kind && fitsInWorkers(step);
  let count = 0;
  while (canPush(steps[count], 'streaming')) count++;
  if (canPush(steps[count], 'mergeable')) count++;
  return { pushedDown: steps.slice(0, count), rest: steps.slice(count) };
}
