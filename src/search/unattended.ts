/** Refuses the queries that cannot work as an alert, which runs again and again with nobody watching. */

import { refuseOption } from '../base/errors.js';
import type { Pipeline } from '../spl/command.js';
import { planSearch } from './planner.js';
import type { QueryContext } from './query-context.js';

export function mustSuitAlert(context: QueryContext, { filter, steps }: Pipeline, readsArrivals: boolean): void {
  if (readsArrivals && !filter)
    refuseOption(
      'Only a query that starts with a search clause can be kept to new events.',
      'Give the alert a window.',
    );
  for (const { collectsInto: index } of steps.map(({ command }) => command)) {
    if (!filter || !index || planSearch(context, filter.clause, []).excludes(index)) continue;
    refuseOption(
      `The search collects into the index ${index}, and would find those events again at its next run.`,
      `Add index!=${index} to it.`,
    );
  }
}
