/** Draws the map of the buckets, the funnel's counts, and the tab that explains each bucket's outcome. */

import { formatBytes, formatCount, formatShare, plural } from '../../base/text.js';
import { verdict } from '../../explore/verdict.js';
import { condensed, OUTCOMES, outcomeCounts } from '../../render/funnel.js';
import type { BucketFigures, FunnelPicture } from '../../search/browse/requests.js';
import type { BucketOutcome } from '../../search/options.js';
import type { Buckets } from '../state/buckets.js';
import { cellsIn, filled, fitted, inverted, type Pen, type Styles } from './pen.js';

const MAX_CELLS_PER_BUCKET = 7;
const SIDE_BY_SIDE = 140;
const SHORT_LABELS: Readonly<Record<BucketOutcome, string>> = {
  skippedByTime: 'time',
  skippedByFilter: 'Bloom',
  skippedByLexicon: 'lexicon',
  notNeeded: 'unread',
  searched: 'searched',
  unavailable: 'damaged',
};

/** Caches the map's cells, so that a redraw does not walk ten thousand buckets at every key. */
const maps = new WeakMap<FunnelPicture, { readonly available: number; readonly cells: BucketOutcome[] }>();

function glyphOf(outcome: BucketOutcome, pen: Pen, cells = 1): string {
  const { glyph, colour = 'dim' } = OUTCOMES[outcome];
  return pen.paint(colour as Styles, glyph.repeat(cells));
}

/** Draws the map and its legend, on two lines. `selected` is the index of a row to highlight. */
export function drawFunnel(
  funnel: FunnelPicture | undefined,
  isScanning: boolean,
  selected: number | undefined,
  pen: Pen,
): string[] {
  if (!funnel?.outcomes.length) return ['', pen.dim(isScanning ? '' : ' No bucket was searched.')];
  const { lengths, stats } = funnel;
  const reading = `${formatCount(stats.slices.inflated)} of ${plural(stats.slices.total, 'slice')}, ${formatBytes(stats.bytesRead)} read `;
  // The width left for the figures is fixed, so that the map does not move as they grow.
  const available = Math.max(pen.width - 2 * formatCount(stats.slices.total).length - 30, 8);
  if (maps.get(funnel)?.available !== available) maps.set(funnel, { available, cells: condensed(funnel, available) });
  const cells = maps.get(funnel)?.cells ?? [];
  const size = Math.min(Math.floor(available / cells.length), MAX_CELLS_PER_BUCKET);
  const perCell = Math.ceil(stats.buckets.total / available);
  const before = lengths.slice(0, selected ?? 0).reduce((sum, length) => sum + length, 0);
  const gap = size > 2 ? ' ' : '';
  const map = cells.map((outcome, i) =>
    selected !== undefined && i === Math.floor(before / perCell)
      ? pen.paint(['bold', 'magenta'], '◆'.repeat(size - gap.length))
      : glyphOf(outcome, pen, size - gap.length),
  );
  const legend = (isShort: boolean): string => {
    const counts = outcomeCounts(stats).map(({ outcome, count, label }) => {
      const words = outcome === 'notNeeded' && isScanning ? 'to go' : isShort ? SHORT_LABELS[outcome] : label;
      return `${glyphOf(outcome, pen)} ${pen.paint(count === 0 ? 'dim' : undefined, `${formatCount(count)} ${words}`)}`;
    });
    return ` ${[plural(stats.buckets.total, 'bucket'), ...counts].join('  ')}`;
  };
  const scale = perCell > 1 ? pen.dim(`${formatCount(perCell)} to a cell `) : '';
  return [
    pen.spread(` ${map.join(gap)}`, pen.dim(reading)),
    pen.spread(legend(cellsIn(legend(false)) > pen.width), scale),
  ];
}

export function drawBuckets(buckets: Buckets, funnel: FunnelPicture, pen: Pen, height: number): string[] {
  const { cursor, figures } = buckets;
  const isWide = pen.width >= SIDE_BY_SIDE;
  const list = pen.within(isWide ? Math.floor(pen.width / 2) : pen.width);
  const side = pen.within(isWide ? pen.width - list.width - 1 : pen.width);
  const available = isWide ? height : Math.max(height - 8, 1);
  const rows = cursor.visible(available).map((i) => {
    const head = `${pen.minute(funnel.times[i])} ${formatBytes(funnel.sizes[i]).padStart(9)}`;
    const isSelected = i === cursor.index;
    const start = pen.gutter(isSelected) + (isSelected ? inverted(head) : pen.dim(head));
    return `${start}  ${glyphOf(funnel.outcomes[i], pen)} ${verdict(funnel, i)[0]}`;
  });
  const before = funnel.lengths.slice(0, cursor.index).reduce((sum, length) => sum + length, 0);
  const [first, last] = [before + 1, before + funnel.lengths[cursor.index]].map(formatCount);
  const place = first === last ? `Bucket ${first}` : `Buckets ${first} to ${last}`;
  const about = [
    side.rule(`${place} of ${formatCount(funnel.stats.buckets.total)}`, funnel.ids[cursor.index]),
    ...side.paragraph(verdict(funnel, cursor.index)[1]),
    ...(figures ? figureLines(figures, side) : figures === null ? side.paragraph('It has since been replaced.') : []),
  ];
  return isWide ? list.beside(rows, about, height) : [...filled(rows, available), ...about];
}

function figureLines(bucket: BucketFigures, pen: Pen): string[] {
  const { lexicon, filter } = bucket;
  const gauge = (share: number): string =>
    pen.paint('cyan', '█'.repeat(Math.round(share * 10))) + pen.dim('░'.repeat(10 - Math.round(share * 10)));
  const lines = {
    state: `${bucket.state}, in index ${bucket.index}`,
    range: `${pen.time('%F %T', bucket.earliest)} → ${pen.time('%F %T', bucket.latest)}`,
    journal: `${plural(bucket.events, 'event')} in ${plural(bucket.slices, 'slice')}: ${formatBytes(bucket.rawBytes)}, stored in ${formatBytes(bucket.journalBytes)}`,
    lexicon: lexicon ? `${plural(lexicon.terms, 'term')} in ${formatBytes(lexicon.tsidxBytes)}` : 'none until it rolls',
    filter:
      lexicon && filter
        ? `${gauge(filter.fill)} ${formatShare(filter.fill)} full, ${formatBytes(lexicon.filterBytes)}, ${formatShare(filter.falsePositiveRate)} false positives`
        : lexicon
          ? 'damaged'
          : 'none until it rolls',
  };
  return Object.entries(lines).map(([name, text]) => ` ${pen.paint('cyan', fitted(name, 8))} ${text}`);
}
