/** The funnel, the picture of which buckets a search skipped and why, as plain data. */

import { formatBytes, formatCount, formatShare, plural, printable } from '../base/text.js';
import type { FunnelSummary, SearchRequest } from '../search/api.js';
import type { BucketOutcome, OutcomeRuns, SearchStats } from '../search/options.js';
import { strftime } from '../time/strftime.js';
import { type Zone, zoneNamed } from '../time/zone.js';

export interface OutcomeLook {
  readonly glyph: string;
  readonly label: string;
  /** Optional, because each outcome also has a glyph of its own. */
  readonly colour?: string;
}

/** The outcomes, from least work to most. A cell that covers several buckets shows the one that is last here. */
export const OUTCOMES: Readonly<Record<BucketOutcome, OutcomeLook>> = {
  skippedByTime: { glyph: '·', label: 'skipped by time' },
  skippedByFilter: { glyph: '░', label: 'by Bloom filter', colour: 'cyan' },
  skippedByLexicon: { glyph: '▒', label: 'by lexicon', colour: 'blue' },
  notNeeded: { glyph: '-', label: 'not needed' },
  searched: { glyph: '█', label: 'searched', colour: 'green' },
  unavailable: { glyph: '×', label: 'unavailable', colour: 'red' },
};

const OUTCOME_ORDER = Object.keys(OUTCOMES) as BucketOutcome[];

export interface FunnelView extends OutcomeRuns {
  readonly query: string;
  /** As in "11 events in 14 ms". */
  readonly found: string;
  readonly buckets: number;
  readonly period: string;
  readonly counts: readonly (OutcomeLook & { readonly outcome: BucketOutcome; readonly count: number })[];
  readonly reading: string;
}

export function funnelView(
  request: SearchRequest,
  stats: SearchStats,
  funnel: FunnelSummary,
  found: string,
): FunnelView {
  const share = formatShare(funnel.inflatedBytes / (funnel.rawBytes || 1));
  return {
    query: printable(request.query.replace(/\s+/g, ' ')),
    found,
    buckets: stats.buckets.total,
    outcomes: funnel.outcomes,
    lengths: funnel.lengths,
    period: funnel.period ? periodText(...funnel.period, zoneNamed(request.tz)) : '',
    counts: outcomeCounts(stats),
    reading: `inflated ${formatCount(stats.slices.inflated)} of ${plural(stats.slices.total, 'slice')}: ${share} of ${formatBytes(funnel.rawBytes)}${fetchedText(stats)}`,
  };
}

/** The text to append about bytes fetched from remote storage. Empty if the search fetched nothing. */
export function fetchedText({ remote }: SearchStats): string {
  return remote.requests > 0 ? `; fetched ${formatBytes(remote.bytes)} in ${plural(remote.requests, 'request')}` : '';
}

export function outcomeCounts({ buckets }: SearchStats): FunnelView['counts'] {
  const isRare = (outcome: BucketOutcome): boolean => outcome === 'notNeeded' || outcome === 'unavailable';
  return OUTCOME_ORDER.filter((outcome) => buckets[outcome] > 0 || !isRare(outcome)).map((outcome) => ({
    ...OUTCOMES[outcome],
    outcome,
    count: buckets[outcome],
  }));
}

/** Reduces the buckets to at most `cells`, keeping the costliest outcome of each cell. */
export function condensed(runs: OutcomeRuns, cells: number): BucketOutcome[] {
  const size = Math.ceil(runs.lengths.reduce((sum, length) => sum + length, 0) / cells);
  const ranks: number[] = [];
  let start = 0;
  for (const [i, outcome] of runs.outcomes.entries()) {
    const end = start + runs.lengths[i];
    for (let cell = Math.floor(start / size); cell * size < end; cell++)
      ranks[cell] = Math.max(ranks[cell] ?? 0, OUTCOME_ORDER.indexOf(outcome));
    start = end;
  }
  return ranks.map((rank) => OUTCOME_ORDER[rank]);
}

/** Formats a period, with as much of the date as is needed to tell its ends apart. */
function periodText(earliest: number, latest: number, zone: Zone): string {
  const ends = (format: string): string[] => [earliest, latest].map((time) => strftime(format, time, zone));
  const isSame = (format: string): boolean => new Set(ends(format)).size === 1;
  return ends(isSame('%F') ? '%b %-d %H:%M' : isSame('%Y') ? '%b %-d' : '%b %-d %Y').join(' → ');
}
