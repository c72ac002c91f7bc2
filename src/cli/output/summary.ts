/** Says what a search skipped: as a picture in a terminal, and otherwise in one line. */

import { formatCount, formatDuration, plural } from '../../base/text.js';
import { fetchedText, funnelView, outcomeCounts } from '../../render/funnel.js';
import type { SearchRun } from '../../search/search.js';
import { isInteractive, say, sayStyled } from './streams.js';

export async function sayFunnel(search: SearchRun, results: number): Promise<void> {
  const { stats, view, hasMore } = search;
  if (!search.pipeline.filter && stats.buckets.total === 0) return;
  const counted = plural(results, view === 'events' ? 'event' : 'row');
  const found = `${hasMore ? 'over ' : ''}${counted} in ${formatDuration(stats.milliseconds)}`;
  if (isInteractive()) {
    const { drawFunnel } = await import('../../ui/index.js');
    sayStyled(`${results > 0 ? '\n' : ''}${drawFunnel(funnelView(search, found), process.stderr.columns)}`);
    return;
  }
  const outcomes = outcomeCounts(stats).map(({ count, label }) => `${formatCount(count)} ${label}`);
  const slices = `inflated ${formatCount(stats.slices.inflated)} of ${plural(stats.slices.total, 'slice')}`;
  say(`${found}; ${plural(stats.buckets.total, 'bucket')}: ${outcomes.join(', ')}; ${slices}${fetchedText(stats)}`);
}

/** How many entries of the list of terms hit. A search that stopped early may not have seen them all. */
export function sayHits({ session, stats, pipeline }: SearchRun, wasCut: boolean): void {
  const { terms } = session.settings;
  if (!terms) return;
  const mayHaveStopped = wasCut || stats.buckets.notNeeded > 0 || pipeline.steps.some(({ name }) => name === 'head');
  const { size } = session.funnel.hits;
  const bound = mayHaveStopped && size < terms.length ? 'At least ' : '';
  say(`${bound}${formatCount(size)} of ${plural(terms.length, 'entry', 'entries')} hit.`);
}
