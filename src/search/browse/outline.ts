/** Tells what kind of results a query has, and which of its parts give the events. */

import { combine } from '../../match/clause.js';
import type { Pipeline, Step } from '../../spl/command.js';
import { viewOf, writes } from '../../spl/runtime/run.js';
import { finiteEnds, hintsOf } from '../plan.js';
import { planSearch } from '../planner.js';
import { pruningOf } from '../prune/clause-query.js';
import type { QueryContext } from '../query-context.js';
import { countModifiers, hasInnerRange, subsearchesOf } from './inner-range.js';
import { joinParts, partsOf } from './query-parts.js';
import type { Outline } from './requests.js';
import { keepsTime, rowOriginOf } from './row-origin.js';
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
  const [eventParts, events] = filter ? longestStart(context, parts, isTimeline) : [0];
  const [listedParts] = events && events.steps.length < steps.length ? longestStart(context, parts, givesEvents) : [0];
  const plan = filter && planSearch(context, filter.clause, []);
  const isClauseOnly = events?.steps.length === 0 && filter?.subsearches.length === 0;
  const marked = filter && combine('and', [filter.clause, ...hintsOf(steps)]);
  return {
    view: viewOf(steps),
    isTimeline: isTimeline(pipeline),
    eventParts,
    listedParts: Math.max(listedParts, eventParts),
    keepsTime: keepsTime(events?.steps ?? []),
    grouping: events && rowOriginOf(events.steps, steps.slice(events.steps.length)),
    hasSubsearch: subsearchesOf(pipeline).length > 0,
    modifiers: countModifiers(filter?.clause),
    hasInnerRange: hasInnerRange(pipeline),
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

const givesEvents = ({ steps }: Pipeline): boolean => !steps.some(({ command }) => isTabular(command.view));

/**
 * The most parts from the query's start that fit. No longer start may fit once one does not, so a binary search finds
 * it. A macro can hide pipes, so the steps cannot be matched to the parts by counting.
 */
function longestStart(
  context: QueryContext,
  parts: readonly string[],
  fits: (start: Pipeline) => boolean,
): [count: number, start?: Pipeline] {
  let longest: [number, Pipeline?] = [0];
  for (let low = parts[0] === '' ? 2 : 1, high = parts.length; low <= high; ) {
    const count = (low + high) >> 1;
    const start = context.parse(joinParts(parts.slice(0, count)));
    if (fits(start)) [longest, low] = [[count, start], count + 1];
    else high = count - 1;
  }
  return longest;
}

function hasStep(pipeline: Pipeline, fits: (step: Step) => boolean): boolean {
  return pipeline.steps.some(fits) || subsearchesOf(pipeline).some((subsearch) => hasStep(subsearch, fits));
}
