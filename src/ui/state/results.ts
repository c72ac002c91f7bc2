/** One query and its results: the rows, the histogram and the funnel. */

import { FINE_BINS, Histogram } from '../../explore/histogram.js';
import { ofEvents } from '../../explore/query-edit.js';
import { testsOf } from '../../match/clause.js';
import type { FoundRow, FunnelPicture, Outline, Page, RowPosition } from '../../search/browse/requests.js';
import type { Zone } from '../../time/zone.js';
import { Scroll } from './cursor.js';
import { type ErrorInfo, errorText, type UiContext } from './host.js';
import { Pager } from './pager.js';

const EVENTS_PER_PAGE = 400;
const FIRST_EVENTS = 120;
/** A page of a table is large, because each one runs the whole search again. */
const ROWS_PER_PAGE = 2000;
/** In a larger store the histogram is first counted without levels, which would leave it empty for too long. */
const MANY_EVENTS = 200_000;
/** Counting a large store takes every core, so the count waits up to this long for the first rows. */
const HEAD_START_MILLISECONDS = 200;

export class Results {
  readonly pager: Pager;
  readonly chart = new Scroll();
  histogram: Histogram | undefined;
  funnel: FunnelPicture | undefined;
  /** Whether the search that fills in the funnel is still running. */
  isScanning = false;
  isStopped = false;
  /** Set once other results have taken the place of these. */
  isClosed = false;
  /** How long the first count took. */
  milliseconds: number | undefined;
  showsChart: boolean;
  /** Hints on why the search found nothing. */
  reasons: readonly string[] = [];
  private counting: AbortController | undefined;
  private isCountStale = false;
  private isHinted = false;
  private endHeadStart: (() => void) | undefined;
  private readonly warned = new Set<string>();

  constructor(
    readonly query: string,
    readonly outline: Outline,
    private readonly context: UiContext & { readonly zone: Zone; readonly storeEvents: number },
  ) {
    this.showsChart = outline.view === 'timechart';
    this.pager = new Pager({
      pageRows: outline.isTimeline ? EVENTS_PER_PAGE : ROWS_PER_PAGE,
      firstRows: outline.isTimeline ? FIRST_EVENTS : undefined,
      changed: () => {
        this.endHeadStart?.();
        context.changed();
      },
      load: async (paging, { signal, onPart }) => {
        // A timeline's pages stop early, so its funnel comes from the histogram's search, which covers the whole range.
        const wantsFunnel = !outline.isTimeline && this.isScanning;
        const page = await context.searcher
          .ask('search', { query, ...paging, wantsFunnel }, { signal, onPart: (part) => onPart?.(this.record(part)) })
          .finally(() => {
            if (wantsFunnel && !signal?.aborted) this.isScanning = false;
          });
        if (wantsFunnel) {
          this.milliseconds = page.funnel?.stats.milliseconds;
          void this.count(false);
        }
        if (!paging.after && page.isEnd && page.rows.length === 0 && context.storeEvents > 0) void this.explain();
        else if (!this.isHinted && page.rows.length > 0) void this.hint();
        if (!outline.writes || page.isEnd) return this.record(page);
        this.warnOnce('Only the first rows are shown, since getting more would make the search write again.');
        return this.record({ ...page, isEnd: true });
      },
    });
  }

  get isBusy(): boolean {
    return this.pager.isLoading || this.counting !== undefined;
  }

  /** A timeline opens at its newest event, unless it is given a place to keep. */
  start(place?: RowPosition): void {
    const { isTimeline } = this.outline;
    this.startScan();
    if (place && isTimeline === place.length > 1) this.pager.openAt(place);
    else this.pager.openEnd(isTimeline ? 1 : -1);
  }

  /** Runs the query again. The old rows stay on the screen until new ones replace them. */
  refresh(followsEnd: boolean, keepsCounting: boolean): void {
    // A running count is left to finish. If each new event restarted it, it might never end.
    if (keepsCounting && this.counting && this.outline.isTimeline) this.isCountStale = true;
    else this.startScan();
    if (this.outline.isTimeline && followsEnd) this.pager.openEnd(1);
    else this.pager.reload();
  }

  stop(): void {
    this.isStopped = this.isBusy;
    this.pager.stop();
    this.counting?.abort();
    this.counting = undefined;
  }

  private startScan(): void {
    this.stop();
    this.isStopped = false;
    this.isCountStale = false;
    this.isScanning = true;
    // The count is deferred, so that the request for rows comes first and gets the idle thread.
    if (this.outline.isTimeline) queueMicrotask(() => void this.count(true));
  }

  private async count(fillsFunnel: boolean): Promise<void> {
    const { query, outline, context } = this;
    if (outline.eventParts === 0) return;
    const counting = new AbortController();
    const { signal } = counting;
    this.counting = counting;
    const startedAt = performance.now();
    const isLong = context.storeEvents > MANY_EVENTS && !this.histogram;
    const isQuickFirst = isLong && outline.isCountable;
    if (isLong && fillsFunnel) await this.headStart();
    try {
      for (const split of isQuickFirst ? ['', ' by _level'] : [' by _level']) {
        const chart = ofEvents(query, outline, `timechart bins=${FINE_BINS} count${split}`);
        const rows: FoundRow[] = [];
        const take = (page: Page): void => {
          rows.push(...page.rows);
          if (fillsFunnel) this.record(page);
          context.changed();
        };
        const request = { query: chart, direction: 1, limit: FINE_BINS * 2, wantsFunnel: fillsFunnel } as const;
        const page = await context.searcher.ask('search', request, { signal, onPart: take });
        if (signal.aborted) return;
        take(page);
        this.histogram = new Histogram(rows, outline, context.zone);
        if (fillsFunnel && (split === '' || !isQuickFirst)) this.milliseconds = performance.now() - startedAt;
      }
    } catch (error) {
      if (signal.aborted) return;
      if (!this.pager.error) this.warnOnce(errorText(error as ErrorInfo));
    }
    this.counting = undefined;
    if (fillsFunnel) this.isScanning = this.isCountStale;
    if (this.isCountStale) {
      this.isCountStale = false;
      void this.count(true);
    }
    context.changed();
  }

  private headStart(): Promise<void> {
    return new Promise((resolve) => {
      this.endHeadStart = resolve;
      setTimeout(resolve, HEAD_START_MILLISECONDS);
    });
  }

  private async explain(): Promise<void> {
    // Lets the pager take the empty page first, since the page's earlier parts may have had rows.
    await new Promise(setImmediate);
    if (this.pager.rows.length > 0 || this.pager.isLoading) return;
    this.reasons = await this.context.searcher.ask('whyEmpty', { query: this.query }).catch(() => []);
    this.context.changed();
  }

  private async hint(): Promise<void> {
    this.isHinted = true;
    if (!this.outline.marked || !testsOf(this.outline.marked).some(({ kind }) => kind === 'text')) return;
    const hints = await this.context.searcher.ask('hints', { query: this.query, longerWords: true }).catch(() => []);
    if (!this.isClosed && hints.length > 0) this.context.say(hints.join('. '));
  }

  private record(page: Page): Page {
    this.funnel = page.funnel ?? this.funnel;
    for (const warning of page.warnings) this.warnOnce(warning);
    if (page.loss) this.warnOnce(`The answer is incomplete: ${page.loss}`);
    return page;
  }

  private warnOnce(text: string): void {
    if (!this.warned.has(text)) this.context.warn(text);
    this.warned.add(text);
  }
}
