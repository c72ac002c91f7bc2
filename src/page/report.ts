/** Draws a report from the JSON in its own file, with the search page's tables and charts. */

import { formatDuration, plural } from '../base/text.js';
import { strftime } from '../time/strftime.js';
import { type Zone, zoneNamed } from '../time/zone.js';
import { type Found, REPORT_ID, type Report, type Section } from '../wire/report.js';
import { drawBucketMap } from './draw/buckets.js';
import { drawHistogram, histogramOf } from './draw/charts.js';
import { type Child, h, inBatches } from './draw/dom.js';
import { EventList } from './draw/events.js';
import { emptyText, failureNotice, notice, warningNotice } from './draw/notices.js';
import { drawStatistics } from './draw/table.js';
import { searchedText } from './draw/times.js';

/** A report of several searches shows less of each at first, so that the next is in reach. */
const ROWS_AT_ONCE = { alone: 500, among: 25 };

function drawReport({ title, madeAt, tz, searched, sections }: Report): HTMLElement {
  const zone = zoneNamed(tz);
  const failed = sections.filter(({ outcome }) => 'error' in outcome || outcome.losses.length > 0).length;
  const isAlone = sections.length === 1;
  return h(
    'main',
    { class: 'report' },
    h('h1', {}, title),
    h(
      'p',
      { class: 'dim' },
      `Made by logidx on ${strftime('%F at %T', madeAt, zone)}, from ${searched}. Times are in ${tz}.`,
    ),
    failed > 0 &&
      !isAlone &&
      notice(
        'error',
        `This report is incomplete: ${failed} of its ${sections.length} searches could not give a whole answer.`,
      ),
    sections.map((section) =>
      drawSection(
        section,
        isAlone && section.name === title ? undefined : section.name,
        zone,
        ROWS_AT_ONCE[isAlone ? 'alone' : 'among'],
      ),
    ),
  );
}

function drawSection({ query, outcome }: Section, heading: string | undefined, zone: Zone, batch: number): HTMLElement {
  return h(
    'section',
    { class: 'card' },
    heading !== undefined && h('h2', {}, heading),
    h('pre', { class: 'query' }, query),
    'error' in outcome ? failureNotice(outcome.error, 'The search failed. ') : drawFound(outcome, zone, batch),
  );
}

function drawFound(found: Found, zone: Zone, batch: number): Child[] {
  const { view, rows, hasMore, losses, warnings, stats, runs } = found;
  const counted = plural(rows.length, view === 'events' ? 'event' : 'row');
  return [
    h(
      'p',
      { class: 'status' },
      h('b', {}, losses.length > 0 ? `${counted}, incomplete` : counted),
      h('span', { class: 'dim' }, `${searchedText(found, zone)} · ${formatDuration(stats.milliseconds)}`),
    ),
    ...losses.map((loss) => failureNotice(loss)),
    hasMore && warningNotice(`The search has more results. --limit kept only these ${counted}.`),
    ...warnings.map(warningNotice),
    ...(rows.length === 0 ? [emptyText(losses.length === 0)] : drawRows(found, zone, batch)),
    drawBucketMap(runs, stats),
  ];
}

function drawRows(found: Found, zone: Zone, batch: number): Child[] {
  const { view, columns, rows, hasMore, wantedTexts } = found;
  if (view !== 'events') return [drawStatistics({ view, columns, rows, zone, isWhole: !hasMore, batch })];
  const list = new EventList(wantedTexts, zone);
  const more = inBatches(list.element, rows, (row) => list.draw(row), batch);
  // A histogram of only the first events would show the rest of the range as quiet.
  return [!hasMore && drawHistogram(histogramOf(rows, found, zone), zone), list.element, more];
}

const drawn = drawReport(JSON.parse(document.getElementById(REPORT_ID)?.textContent ?? ''));
document.querySelector('.unscripted')?.replaceWith(drawn);
