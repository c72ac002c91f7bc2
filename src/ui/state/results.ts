/** One query and all that is known of it: its rows, its histogram and its funnel. */

import type { FoundRow, FunnelPicture, Outline, Page, Place } from '../../search/browse/backend.js';
import type { Zone } from '../../time/zone.js';
import { Scroll } from './cursor.js';
import { FINE_BINS, Histogram } from './histogram.js';
import { type Fault, faultText, type Surroundings } from './host.js';
import { Pager } from './pager.js';
import { ofEvents } from './query-edit.js';

const EVENTS_PER_PAGE = 400;
const FIRST_EVENTS = 120;
/** Each page of these runs the whole search again. */
const ROWS_PER_PAGE = 2000;
/** In a store with more events, waiting for their levels would leave the histogram empty for too long. */
const MANY_EVENTS = 200_000;
/** Counting that many takes every core, so it waits up to this long for the first rows. */
const HEAD_START_MILLISECONDS = 200;

export class Results {
  readonly pager: Pager;
  readonly chart = new Scroll();
  histogram: Histogram | undefined;
  funnel: FunnelPicture | undefined;
  /** Whether the funnel is still filling in. */
  isSweeping = false;
  isStopped = false;
  /** How long the first count took. */
  milliseconds: number | undefined;
  showsChart: boolean;
  /** Why there may be no results. */
  reasons: readonly string[] = [];
  private counting: AbortController | undefined;
  private isCountStale = false;
  private endHeadStart: (() => void) | undefined;
  private readonly warned = new Set<string>();

  constructor(
    readonly query: string,
    readonly outline: Outline,
    private readonly around: Surroundings & { readonly zone: Zone; readonly storeEvents: number },
  ) {
    this.showsChart = outline.view === 'timechart';
    this.pager = new Pager({
      pageRows: outline.isTimeline ? EVENTS_PER_PAGE : ROWS_PER_PAGE,
      firstRows: outline.isTimeline ? FIRST_EVENTS : undefined,
      changed: () => {
        this.endHeadStart?.();
        around.changed();
      },
      load: async (paging, { signal, onPart }) => {
        // A timeline's pages stop early, so its funnel is that of the histogram, which covers the whole range.
        const wantsFunnel = !outline.isTimeline && this.isSweeping;
        const page = await around.backend
          .ask('search', { query, ...paging, wantsFunnel }, { signal, onPart: (part) => onPart?.(this.noted(part)) })
          .finally(() => {
            if (wantsFunnel && !signal?.aborted) this.isSweeping = false;
          });
        if (wantsFunnel) {
          this.milliseconds = page.funnel?.stats.milliseconds;
          void this.count(false);
        }
        if (!paging.after && page.isEnd && page.rows.length === 0 && around.storeEvents > 0) void this.explain();
        if (!outline.writes || page.isEnd) return this.noted(page);
        this.warnOnce('Only the first rows are shown, since getting more would make the search write again.');
        return this.noted({ ...page, isEnd: true });
      },
    });
  }

  get isBusy(): boolean {
    return this.pager.isLoading || this.counting !== undefined;
  }

  /** A timeline opens at its newest event, unless it is given a place to keep. */
  start(place?: Place): void {
    const { isTimeline } = this.outline;
    this.sweep();
    if (place && isTimeline === place.length > 1) this.pager.openAt(place);
    else this.pager.openEnd(isTimeline ? 1 : -1);
  }

  /** Runs it again. What is on the screen stays until it is replaced. */
  refresh(followsEnd: boolean, keepsCounting: boolean): void {
    // New events must not wait for a count of the whole range, nor keep one from ever ending.
    if (keepsCounting && this.counting && this.outline.isTimeline) this.isCountStale = true;
    else this.sweep();
    if (this.outline.isTimeline && followsEnd) this.pager.openEnd(1);
    else this.pager.reload();
  }

  stop(): void {
    this.isStopped = this.isBusy;
    this.pager.stop();
    this.counting?.abort();
    this.counting = undefined;
  }

  private sweep(): void {
    this.stop();
    this.isStopped = false;
    this.isCountStale = false;
    this.isSweeping = true;
    // After the rows have been asked for, which should get the thread that is ready.
    if (this.outline.isTimeline) queueMicrotask(() => void this.count(true));
  }

  private async count(isSweep: boolean): Promise<void> {
    const { query, outline, around } = this;
    if (outline.eventParts === 0) return;
    const counting = new AbortController();
    const { signal } = counting;
    this.counting = counting;
    const startedAt = performance.now();
    const isLong = around.storeEvents > MANY_EVENTS && !this.histogram;
    const isQuickFirst = isLong && outline.isCountable;
    if (isLong && isSweep) await this.headStart();
    try {
      for (const split of isQuickFirst ? ['', ' by _level'] : [' by _level']) {
        const chart = ofEvents(query, outline, `timechart bins=${FINE_BINS} count${split}`);
        const rows: FoundRow[] = [];
        const take = (page: Page): void => {
          rows.push(...page.rows);
          if (isSweep) this.noted(page);
          around.changed();
        };
        const request = { query: chart, direction: 1, limit: FINE_BINS * 2, wantsFunnel: isSweep } as const;
        const page = await around.backend.ask('search', request, { signal, onPart: take });
        if (signal.aborted) return;
        take(page);
        this.histogram = new Histogram(rows, outline, around.zone);
        if (isSweep && (split === '' || !isQuickFirst)) this.milliseconds = performance.now() - startedAt;
      }
    } catch (error) {
      if (signal.aborted) return;
      if (!this.pager.fault) this.warnOnce(faultText(error as Fault));
    }
    this.counting = undefined;
    if (isSweep) this.isSweeping = this.isCountStale;
    if (this.isCountStale) {
      this.isCountStale = false;
      void this.count(true);
    }
    around.changed();
  }

  private headStart(): Promise<void> {
    return new Promise((resolve) => {
      this.endHeadStart = resolve;
      setTimeout(resolve, HEAD_START_MILLISECONDS);
    });
  }

  private async explain(): Promise<void> {
    // The pager takes the page first. It may have had rows from the parts before.
    await new Promise(setImmediate);
    if (this.pager.rows.length > 0 || this.pager.isLoading) return;
    this.reasons = await this.around.backend.ask('whyEmpty', { query: this.query }).catch(() => []);
    this.around.changed();
  }

  private noted(page: Page): Page {
    this.funnel = page.funnel ?? this.funnel;
    for (const warning of page.warnings) this.warnOnce(warning);
    if (page.loss) this.warnOnce(`The answer is incomplete: ${page.loss}`);
    return page;
  }

  private warnOnce(text: string): void {
    if (!this.warned.has(text)) this.around.warn(text);
    this.warned.add(text);
  }
}
