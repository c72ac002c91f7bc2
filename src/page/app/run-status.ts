/**
 * Says how a search stands.
 *
 * Invariant: a search that failed, was stopped or could not read everything says so, in its count and in a notice.
 */

import { formatDuration, plural } from '../../base/text.js';
import type { Histogram } from '../../explore/histogram.js';
import { hasBoundRange } from '../../explore/query-edit.js';
import { type Child, h } from '../draw/dom.js';
import { failureNotice, notice, warningNotice } from '../draw/notices.js';
import { searchedText } from '../draw/times.js';
import type { Run } from '../state/run.js';

export function isIncomplete(run: Run): boolean {
  return run.loaders.some(({ incompleteness }) => incompleteness !== undefined);
}

export function countText(run: Run, histogram: Histogram | undefined): string {
  const { results, outline } = run;
  const { rows, state, isEnd } = results;
  const noun = outline.view === 'events' ? 'event' : 'row';
  if (state === 'failed') return rows.length > 0 ? `Failed after ${plural(rows.length, noun)}` : 'Failed';
  if (state === 'stopped') return rows.length > 0 ? `Stopped after ${plural(rows.length, noun)}` : 'Stopped';
  if (rows.length === 0 && !isEnd) return 'Searching…';
  // The histogram leaves out rows that have lost their time.
  const counted =
    outline.isTimeline && histogram && histogram.total.all >= rows.length ? histogram.total.all : undefined;
  const total = isEnd ? rows.length : counted;
  const text = total === undefined ? `At least ${plural(rows.length, noun)}` : plural(total, noun);
  return isIncomplete(run) ? `${text}, incomplete` : text;
}

export function detailText(run: Run, histogram: Histogram | undefined): string {
  const { outline, zone, funnel, isBusy } = run;
  const hasFinished = funnel && !isBusy && run.loaders.every(({ state }) => state !== 'stopped');
  const matched = histogram && !outline.isTimeline && `from ${plural(histogram.total.all, 'event')}`;
  return [matched, searchedText(outline, zone), hasFinished && formatDuration(funnel.stats.milliseconds)]
    .filter(Boolean)
    .join(' · ');
}

/** What the notices depend on. */
export function noticeInputs(run: Run): unknown[] {
  return [
    run.hints,
    ...run.loaders.flatMap(({ state, failure, incompleteness, warnings }) => [
      state === 'stopped',
      failure,
      incompleteness,
      warnings.size,
    ]),
  ];
}

export function drawNotices(run: Run): Child[] {
  const { results, counts, loaders, outline, hints } = run;
  const losses = new Map(
    loaders
      .flatMap(({ incompleteness }) => (incompleteness ? [[incompleteness.message, incompleteness] as const] : []))
      .reverse(),
  );
  const hasChoice = outline.requested.earliest !== undefined || outline.requested.latest !== undefined;
  return [
    results.failure && failureNotice(results.failure, 'The search failed. '),
    !results.failure && counts?.failure && failureNotice(counts.failure, 'The events could not be counted. '),
    ...[...losses.values()].map((loss) => failureNotice(loss)),
    results.state === 'stopped' &&
      notice('warning', 'The search was stopped before it finished, so results may be missing.'),
    results.state !== 'stopped' &&
      counts?.state === 'stopped' &&
      notice('warning', 'The count was stopped before it finished, so there is no histogram.'),
    ...[...new Set(loaders.flatMap(({ warnings }) => [...warnings]))].map(warningNotice),
    hasChoice &&
      run.isRangeOverridden &&
      notice('hint', "The query's own earliest or latest replaces the range that is chosen beside it."),
    hasChoice &&
      !run.isRangeOverridden &&
      hasBoundRange(run.address.query, outline) &&
      notice(
        'hint',
        "The query's own earliest or latest still applies, as well as the range that is chosen beside it.",
      ),
    hints.length > 0 && notice('hint', hints[0], ...hints.slice(1).map((hint) => h('p', {}, hint))),
  ];
}
