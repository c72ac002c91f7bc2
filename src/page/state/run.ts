/** One search, and the requests that it takes: its rows, its histogram and its patterns. */

import { LogidxError } from '../../base/errors.js';
import { FINE_BINS } from '../../explore/histogram.js';
import { asListed, ofEvents, SAMPLE_EVENTS } from '../../explore/query-edit.js';
import { textIn, timeIn } from '../../explore/rows.js';
import { withParts } from '../../search/browse/parts.js';
import { comparePositions, justBefore } from '../../search/browse/position.js';
import type {
  FoundRow,
  FunnelPicture,
  Outline,
  Overview,
  Page,
  PageRequest,
  RangedQuery,
} from '../../search/browse/requests.js';
import { misreadings } from '../../search/diagnostics/misreadings.js';
import { isoTime } from '../../time/calendar.js';
import { type Zone, zoneNamed } from '../../time/zone.js';
import type { Address } from './address.js';
import type { Api } from './api.js';
import { Loader } from './loader.js';

const EVENTS_PER_PAGE = 100;
/** A page of a table is large, because each one runs the whole search again. */
const ROWS_PER_PAGE = 1000;
const CHART_ROWS_PER_PAGE = 10_000;

export class Run {
  readonly zone: Zone;
  readonly results: Loader;
  /** A `timechart` of the events by level. Absent if the query has no events to count, or draws its own chart. */
  readonly counts: Loader | undefined;
  /** Likely reasons that the search found nothing, or that it was misread. */
  hints: readonly string[] = [];
  onChange = (): void => {};
  private readonly patternLoaders = new Map<boolean, Loader>();
  private readonly ended = new AbortController();

  /** Checks the search, and runs nothing. */
  static async prepare(api: Api, address: Address, signal: AbortSignal): Promise<Run> {
    const { query, earliest, latest, tz } = address;
    const [outline, overview] = await Promise.all([
      api.ask('outline', { query, earliest, latest }, { tz, signal }),
      api.ask('overview', null, { signal }),
    ]);
    return new Run(api, address, outline, overview);
  }

  private constructor(
    private readonly api: Api,
    readonly address: Address,
    readonly outline: Outline,
    readonly overview: Overview,
  ) {
    const { query, tz, isOldestFirst } = address;
    const { isTimeline, view } = outline;
    this.zone = zoneNamed(tz);
    const size =
      view === 'timechart' ? CHART_ROWS_PER_PAGE : isTimeline && !outline.writes ? EVENTS_PER_PAGE : ROWS_PER_PAGE;
    const direction = isTimeline && !isOldestFirst ? -1 : 1;
    let isFirst = true;
    this.results = new Loader(
      ({ after, limit }, options) => {
        // Only the first request may write. Any other would do so again.
        const mayWrite = isFirst && outline.mayWrite;
        isFirst = false;
        const wantsFunnel = !after && !(isTimeline && this.counts);
        const range = after && isTimeline ? this.fixedRange : this.range;
        return api.ask('search', { ...range, after, direction, limit, wantsFunnel }, { ...options, tz, mayWrite });
      },
      { size, isTimeline },
      () => this.onChange(),
    );
    // A timeline's pages stop early, so its funnel comes from this search, which covers the whole range.
    const chart = {
      query: ofEvents(query, outline, `timechart bins=${FINE_BINS} count by _level`),
      limit: FINE_BINS * 2,
    };
    if (this.hasEvents && view !== 'timechart') this.counts = this.loaderOf({ ...chart, wantsFunnel: isTimeline });
  }

  /** Whether the query's events can be searched again, for a histogram or for patterns. */
  get hasEvents(): boolean {
    return this.outline.eventParts > 0 && !this.outline.mayWrite;
  }

  /** Whether the query has a range of its own, which replaced the one that was chosen beside it. */
  get isRangeOverridden(): boolean {
    const { earliest, latest, requested } = this.outline;
    return (earliest || undefined) !== (requested.earliest || undefined) || latest !== requested.latest;
  }

  get loaders(): Loader[] {
    return [this.results, ...(this.counts ? [this.counts] : []), ...this.patternLoaders.values()];
  }

  get isBusy(): boolean {
    return this.loaders.some(({ state }) => state === 'loading');
  }

  get funnel(): FunnelPicture | undefined {
    return this.results.funnel ?? this.counts?.funnel;
  }

  /** For a search that may write, call this only once the user has asked for it. */
  async start(): Promise<void> {
    await Promise.all([this.results.load(), this.counts?.load()]);
    await this.explain();
  }

  /** The patterns are loaded when they are first wanted. */
  patterns(coversAll: boolean): Loader {
    const known = this.patternLoaders.get(coversAll);
    if (known) return known;
    const commands = coversAll ? ['patterns'] : [`head ${SAMPLE_EVENTS}`, 'patterns'];
    const loader = this.loaderOf({
      query: ofEvents(this.address.query, asListed(this.outline), ...commands),
      limit: ROWS_PER_PAGE,
    });
    this.patternLoaders.set(coversAll, loader);
    return loader;
  }

  /** A page shortens very long rows. This gives one whole, since a filter on a shortened value would find nothing. */
  async whole(row: FoundRow): Promise<FoundRow> {
    if (!row.isCut) return row;
    const [first] = (await this.oneRow({ after: justBefore(row.place), direction: 1 })).rows;
    if (first && comparePositions(first.place, row.place) === 0 && isWholeOf(first, row)) return first;
    throw new LogidxError('INCOMPLETE', { message: 'This result is no longer there.', remedy: 'Search again.' });
  }

  /** The time of the newest event that the results come from. Undefined if an end there could change them. */
  async newestTime(): Promise<number | undefined> {
    const { address, outline } = this;
    if (!this.hasEvents || !outline.keepsTime || outline.hasSubsearch) return undefined;
    const page = await this.oneRow({ query: ofEvents(address.query, outline), direction: -1 });
    return page.incompleteness ? undefined : timeIn(page.rows[0]);
  }

  stop(): void {
    for (const loader of this.loaders) loader.stop();
    this.onChange();
  }

  close(): void {
    this.onChange = () => {};
    this.ended.abort();
    this.stop();
  }

  private get range(): RangedQuery {
    const { query, earliest, latest } = this.address;
    return { query, earliest, latest, now: this.outline.now };
  }

  /** `newest` moves on as events come, which would take the oldest ones out of later pages. */
  private get fixedRange(): RangedQuery {
    const { earliest } = this.outline.requested;
    return earliest ? { ...this.range, earliest: isoTime(earliest) } : this.range;
  }

  private oneRow(request: Pick<PageRequest, 'after' | 'direction'> & { readonly query?: string }): Promise<Page> {
    const options = { tz: this.address.tz, signal: this.ended.signal };
    return withParts<Page>(undefined, (onPart) =>
      this.api.ask('search', { ...this.range, ...request, limit: 1 }, { ...options, onPart }),
    );
  }

  private loaderOf(request: Pick<PageRequest, 'query' | 'limit' | 'wantsFunnel'>): Loader {
    const { tz } = this.address;
    return new Loader(
      (paging, options) =>
        this.api.ask('search', { ...this.range, ...request, ...paging, direction: 1 }, { ...options, tz }),
      { size: request.limit, isTimeline: false },
      () => this.onChange(),
    );
  }

  private async explain(): Promise<void> {
    const { results, address, outline, funnel, ended } = this;
    if (results.state !== 'loaded' || results.incompleteness) return;
    const matched = funnel?.stats.events.matched;
    const isEmpty = results.rows.length === 0 || (matched === 0 && outline.marked !== undefined);
    this.hints = misreadings(address.query, outline.marked, isEmpty);
    if (isEmpty && !outline.mayWrite && this.overview.events > 0) {
      const options = { tz: address.tz, signal: ended.signal };
      // The answer stands without its reasons.
      const reasons = await this.api.ask('whyEmpty', { ...this.range, matched }, options).catch(() => []);
      this.hints = [...this.hints, ...reasons];
    }
    this.onChange();
  }
}

/** Outside a timeline a place is only a row's number, and new events may have given it to another row. */
function isWholeOf(whole: FoundRow, cut: FoundRow): boolean {
  return cut.fields.every(([name]) => textIn(whole, name).startsWith(textIn(cut, name).replace(/…$/, '')));
}
