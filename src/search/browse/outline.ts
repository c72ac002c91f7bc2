/** Tells what kind of results a query has, and which of its parts give the events. */

import { combine } from '../../match/clause.js';
import type { Pipeline, Step } from '../../spl/command.js';
import { viewOf, writes } from '../../spl/runtime/run.js';
import { finiteEnds, hintsOf } from '../plan.js';
import { planSearch } from '../planner.js';
import { pruningOf } from '../prune/clause-query.js';
import type { QueryContext } from '../query-context.js';
import { joinParts, partsOf } from './query-parts.js';
import type { Outline } from './requests.js';
import { wantedTexts } from './wanted-texts.js';

/** The commands that only drop rows. The UI takes any other command to change fields, which is the safe guess. */
const FILTERS = ['search', 'where', 'regex'];

/** A timeline is searched again for each page and count, so one whose subsearch writes is not taken for that. */
export function isTimeline(pipeline: Pipeline): boolean {
  const { filter, steps } = pipeline;
  return (
    filter !== undefined &&
    !writes(pipeline) &&
    steps.every(({ command }) => command.kind === 'streaming' && !isTabular(command.view))
  );
}

const isTabular = (view: string | undefined): boolean => view !== undefined && view !== 'events';

export function outlineOf(context: QueryContext, query: string): Outline {
  const pipeline = context.parse(query);
  const { filter, steps } = pipeline;
  const parts = partsOf(query);
  // A macro can hide pipes, so the steps cannot be matched to the parts by counting.
  let events: Pipeline | undefined;
  let eventParts = 0;
  // If a prefix of the query is not a timeline, no longer prefix is, so a binary search finds the longest.
  for (let low = parts[0] === '' ? 2 : 1, high = parts.length; filter && low <= high; ) {
    const count = (low + high) >> 1;
    const start = context.parse(joinParts(parts.slice(0, count)));
    if (isTimeline(start)) [events, eventParts, low] = [start, count, count + 1];
    else high = count - 1;
  }
  const plan = filter && planSearch(context, filter.clause, []);
  const isClauseOnly = events?.steps.length === 0 && filter?.subsearches.length === 0;
  const marked = filter && combine('and', [filter.clause, ...hintsOf(steps)]);
  return {
    view: viewOf(steps),
    isTimeline: isTimeline(pipeline),
    eventParts,
    changesFields: events?.steps.some(({ name }) => !FILTERS.includes(name)) ?? false,
    isCountable: isClauseOnly && !!plan && pruningOf(plan.clause, plan.fields).isExact,
    writes: writes(pipeline),
    mayWrite: hasStep(pipeline, ({ name, command }) => name === 'map' || command.writes === true),
    ...finiteEnds(plan?.range ?? context.settings.requested),
    requested: finiteEnds(context.settings.requested),
    now: context.now,
    countsFromData: context.countsFromData,
    marked,
    wantedTexts: marked ? wantedTexts(marked) : [],
  };
}

function hasStep({ filter, steps }: Pipeline, fits: (step: Step) => boolean): boolean {
  const inner = [filter, ...steps].flatMap((part) => part?.subsearches ?? []);
  return steps.some(fits) || inner.some((subsearch) => hasStep(subsearch, fits));
}
