/** Gathers the results of a report's searches. They are held in memory, so a report that would be too large is refused. */

import { type ErrorBody, LogidxError } from '../../../base/errors.js';
import { formatBytes } from '../../../base/text.js';
import type { Notice } from '../../../index.js';
import type { Searcher, SearchRequest, StartFrame, Summary } from '../../../search/api.js';
import { foundRow } from '../../../search/browse/page-maker.js';
import type { FoundRow } from '../../../search/browse/requests.js';
import { wantedTexts } from '../../../search/browse/wanted-texts.js';
import { misreadings } from '../../../search/diagnostics/misreadings.js';
import { finiteEnds, rangeOf } from '../../../search/plan.js';
import type { Found } from '../../../wire/report.js';
import { noticeLines } from '../../output/notices.js';

/** Of JSON, in all the searches together. A browser must parse it all before it shows anything. */
const MAX_BYTES = 32 * 1024 * 1024;

export class ReportFull extends LogidxError {
  constructor() {
    super('LIMIT_EXCEEDED', {
      message: `The results take more than ${formatBytes(MAX_BYTES)}, which is too much for a report.`,
      remedy: 'Add --limit 1000, narrow the search, or sum it up with "| stats". --format csv and json have no limit.',
    });
  }
}

export class ReportRows {
  private bytes = 0;

  async gather(searcher: Searcher, request: SearchRequest): Promise<Found> {
    const stream = searcher.search(request);
    const rows: FoundRow[] = [];
    let start: StartFrame | undefined;
    for await (const frame of stream) {
      if (frame.kind === 'start') start = frame;
      for (const row of frame.kind === 'rows' ? frame.rows : [])
        rows.push(this.counted(foundRow([rows.length], row, Number.POSITIVE_INFINITY)));
    }
    const { view, clause, hasInnerRange } = start as StartFrame;
    const { columns, hasMore, stats, warnings, incompleteness, funnel, files } = stream.summary() as Summary;
    const losses = noticeTexts(files?.notices, 'problem').map(
      (message): ErrorBody => ({ code: 'INCOMPLETE', message: `The answer is incomplete: ${message}`, remedy: '' }),
    );
    const hints = misreadings(request.query, clause, stats.events.matched === 0);
    return {
      view,
      columns,
      rows,
      hasMore,
      ...searchedRange(start as StartFrame),
      hasInnerRange,
      wantedTexts: clause ? wantedTexts(clause) : [],
      warnings: [...warnings, ...noticeTexts(files?.notices, 'note'), ...hints],
      losses: incompleteness ? [incompleteness, ...losses] : losses,
      stats,
      runs: { outcomes: funnel?.outcomes ?? [], lengths: funnel?.lengths ?? [] },
    };
  }

  private counted(row: FoundRow): FoundRow {
    this.bytes += Buffer.byteLength(JSON.stringify(row).replaceAll('<', '\\u003c'));
    if (this.bytes > MAX_BYTES) throw new ReportFull();
    return row;
  }
}

/** The query's own modifiers replace the request's range, and `earliest=0` means all time. */
function searchedRange(start: StartFrame): Pick<Found, 'earliest' | 'latest'> {
  const { earliest = start.earliest, latest = start.latest } = start.clause ? finiteEnds(rangeOf(start.clause)) : {};
  return { earliest: earliest || undefined, latest };
}

function noticeTexts(notices: readonly Notice[] = [], level: Notice['level']): string[] {
  const ofLevel = notices.filter((notice) => notice.level === level);
  return noticeLines(ofLevel, '').map((line) => line.replace(/^\w+: /, ''));
}
