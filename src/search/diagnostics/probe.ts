/** Runs the small searches behind a hint. Hints are only a help, so all of them together have a time limit. */

import { didYouMean } from '../../base/nearest.js';
import { type Clause, clauseText, combine, conjuncts } from '../../match/clause.js';
import type { Pipeline, Step } from '../../spl/command.js';
import { ALL_TIME, type TimeRange } from '../../spl/context.js';
import type { Row } from '../../spl/rows/row.js';
import { Execution } from '../execution.js';
import { isTimeModifier } from '../plan.js';
import { planSearch } from '../planner.js';
import type { QueryContext } from '../query-context.js';

export interface ProbeOptions {
  readonly range?: TimeRange;
  /** Whether the request's list of terms applies. */
  readonly keepsList?: boolean;
  /** The search's own commands, which run before the probe's. */
  readonly after?: readonly Step[];
  /** Whether it matters which matches come first. */
  readonly isInOrder?: boolean;
}

export class Probe {
  readonly signal: AbortSignal;
  readonly range: TimeRange;
  /** The parts of the search's clause that must all hold, less its time modifiers. */
  readonly parts: readonly Clause[];

  private constructor(
    readonly context: QueryContext,
    clause: Clause,
    milliseconds: number,
  ) {
    this.signal = AbortSignal.timeout(milliseconds);
    const plan = planSearch(context, clause, []);
    this.range = plan.range;
    this.parts = conjuncts(clause).filter((part) => !isTimeModifier(part));
  }

  /** Gives the hints that were found in time. There are none for a query that could not be run again cheaply. */
  static async hints(
    context: QueryContext,
    { filter }: Pipeline,
    milliseconds: number,
    find: (probe: Probe) => AsyncIterable<string>,
  ): Promise<string[]> {
    if (!filter || filter.subsearches.length > 0 || context.store.logs?.canReread === false) return [];
    const probe = new Probe(context, filter.clause, milliseconds);
    const hints: string[] = [];
    try {
      for await (const hint of find(probe)) hints.push(hint);
    } catch (error) {
      if (!probe.signal.aborted) throw error;
    }
    return hints;
  }

  async exists(parts: readonly Clause[], options?: ProbeOptions): Promise<boolean> {
    return (await this.rows(parts, 'head 1 | eval found=1 | table found', options)).length > 0;
  }

  async rows(parts: readonly Clause[], steps: string, options: ProbeOptions = {}): Promise<Row[]> {
    const { range: requested = ALL_TIME, keepsList, after = [], isInOrder } = options;
    const terms = keepsList ? this.context.terms : undefined;
    const isSample = !isInOrder && after.every(({ command }) => command.kind !== 'sequential');
    const context = this.context.fresh({ requested, terms, scan: false, isSample }, this.signal);
    const filter = { clause: combine('and', parts), subsearches: [] };
    const pipeline = { filter, steps: [...after, ...context.parse(`* | ${steps}`).steps] };
    const rows: Row[] = [];
    for await (const page of new Execution(context, pipeline, -1).output()) rows.push(...page);
    return rows;
  }
}

export function noEventWith(parts: readonly Clause[]): string {
  return parts.length > 0 ? `No event with ${parts.map(clauseText).join(' ')}` : 'No event';
}

export function commonestFirst(texts: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([text]) => text);
}

/** Suggests a field of these rows in place of one that they lack. */
export function otherField(field: string, rows: readonly Row[]): string {
  const names = commonestFirst(rows.flatMap((row) => [...row.keys()]));
  return names.includes(field) ? '' : didYouMean(field, names);
}
