/** Says what a search skipped: as a picture in a terminal, and otherwise in one line. */

import { formatBytes, formatCount, formatDuration, formatShare, plural } from '../../base/text.js';
import { fetchedText, funnelView, outcomeCounts } from '../../render/funnel.js';
import type { SearchRequest, StartFrame, Summary } from '../../search/api.js';
import { say, sayStyled } from './streams.js';

export async function sayFunnel(request: SearchRequest, { view, clause }: StartFrame, summary: Summary): Promise<void> {
  const { stats, count, hasMore, funnel, files } = summary;
  if (!clause && stats.buckets.total === 0 && !files?.sources) return;
  const counted = plural(count, view === 'events' ? 'event' : 'row');
  const found = `${hasMore ? 'over ' : ''}${counted} in ${formatDuration(stats.milliseconds)}`;
  if (files) {
    const share = formatShare(Math.min(files.parsedBytes / (files.bytes || 1), 1));
    return say(
      `${found}; read ${formatBytes(files.bytes)} of ${plural(files.sources, 'log')}, and parsed ${share} of it`,
    );
  }
  if (funnel) {
    const { drawFunnel } = await import('../../ui/index.js');
    const picture = drawFunnel(funnelView(request, stats, funnel, found), process.stderr.columns);
    return sayStyled(`${count > 0 ? '\n' : ''}${picture}`);
  }
  const outcomes = outcomeCounts(stats).map(({ count, label }) => `${formatCount(count)} ${label}`);
  const slices = `inflated ${formatCount(stats.slices.inflated)} of ${plural(stats.slices.total, 'slice')}`;
  say(`${found}; ${plural(stats.buckets.total, 'bucket')}: ${outcomes.join(', ')}; ${slices}${fetchedText(stats)}`);
}

/** Says how many entries of `--terms-from` were found. A search that stopped early may have missed some. */
export function sayTermsHit(terms: readonly string[], start: StartFrame, summary: Summary, hitLimit: boolean): void {
  const { termsHit, stats } = summary;
  const mayHaveStopped = hitLimit || stats.buckets.notNeeded > 0 || start.commands.includes('head');
  const bound = mayHaveStopped && termsHit < terms.length ? 'At least ' : '';
  say(`${bound}${formatCount(termsHit)} of ${plural(terms.length, 'entry', 'entries')} hit.`);
}
