/** The map of which buckets a search skipped, and the list that says why. */

import { formatBytes, formatCount, plural } from '../../base/text.js';
import { secondsAround } from '../../explore/time-range.js';
import { verdict } from '../../explore/verdict.js';
import { condensed, outcomeCounts } from '../../render/funnel.js';
import type { FunnelPicture } from '../../search/browse/requests.js';
import type { BucketOutcome, OutcomeRuns, SearchStats } from '../../search/options.js';
import type { TimeRange } from '../../spl/context.js';
import type { Zone } from '../../time/zone.js';
import { button, h, inBatches, withArrowKeys } from './dom.js';
import { rangeText } from './times.js';

const MAX_CELLS = 120;
const ROWS_AT_ONCE = 500;

const swatch = (outcome: BucketOutcome): HTMLElement => h('i', { class: `swatch ${outcome}` });

/** The buckets are oldest first. If a cell stands for several, it shows the one that took the most work. */
export function drawBucketMap(runs: OutcomeRuns, stats: SearchStats): HTMLElement | undefined {
  if (runs.outcomes.length === 0) return undefined;
  const counts = outcomeCounts(stats).map(({ outcome, count, label }) =>
    h('span', {}, swatch(outcome), `${formatCount(count)} ${label}`),
  );
  return h(
    'div',
    { class: 'bucket-map' },
    h('span', {}, plural(stats.buckets.total, 'bucket')),
    h(
      'div',
      { class: 'cells', 'aria-hidden': 'true' },
      condensed(runs, MAX_CELLS).map((outcome) => h('i', { class: outcome })),
    ),
    counts,
  );
}

export function drawBucketList(funnel: FunnelPicture, zone: Zone, onZoom: (range: TimeRange) => void): HTMLElement {
  const { times, ends, sizes, outcomes } = funnel;
  const drawRow = (i: number): HTMLElement => {
    const range = secondsAround({ earliest: times[i], latest: ends[i] });
    return h(
      'tr',
      {},
      h(
        'td',
        { class: 'time' },
        button(rangeText(range, zone), () => onZoom(range), { class: 'link', title: 'Zoom to this range' }),
      ),
      h('td', { class: 'number' }, formatBytes(sizes[i])),
      h('td', { class: 'prose' }, swatch(outcomes[i]), verdict(funnel, i)[1]),
    );
  };
  const body = withArrowKeys(h('tbody'), 'button');
  const more = inBatches(body, [...outcomes.keys()].reverse(), drawRow, ROWS_AT_ONCE);
  const headings = [h('th', {}, 'Bucket'), h('th', { class: 'number' }, 'Text'), h('th', {}, 'What the search did')];
  return h(
    'div',
    {},
    h('div', { class: 'scrolls' }, h('table', { class: 'data' }, h('thead', {}, h('tr', {}, headings)), body)),
    more,
  );
}
