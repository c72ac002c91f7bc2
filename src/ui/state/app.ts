/** The whole state of the UI. It knows nothing of terminals or of React. */

import { namesIn, timeIn } from '../../explore/rows.js';
import { Labels } from '../../render/labels.js';
import type { FoundRow, RowPosition } from '../../search/browse/requests.js';
import { misreadings } from '../../search/diagnostics/misreadings.js';
import { type Zone, zoneNamed } from '../../time/zone.js';
import { Buckets } from './buckets.js';
import type { Movable } from './cursor.js';
import type { Editor } from './editor.js';
import { type ErrorInfo, errorText, type Host, type UiContext, type UiSearcher } from './host.js';
import { logPath } from './log-path.js';
import { type MarkList, Marks } from './marks.js';
import type { Detail, Source, TextPage } from './overlays.js';
import type { Pager } from './pager.js';
import { Results } from './results.js';
import { SearchBar } from './search-bar.js';
import { StoreWatch } from './store-watch.js';
import { Fields, Patterns } from './summaries.js';

export const TABS = ['results', 'fields', 'patterns', 'buckets'] as const;
export type Tab = (typeof TABS)[number];

export type Overlay = Detail | Source | MarkList | TextPage;

/** The operations that need the terminal. */
export interface Device {
  changed(): void;
  copy(text: string): void;
  redraw(): void;
  suspend(): void;
  quit(): void;
}

/** A question on the bottom line, such as the name of a file to save to. */
export interface Prompt {
  readonly label: string;
  readonly hint: string;
  readonly editor: Editor;
  readonly takesEmpty?: boolean;
  answer(text: string): void;
}

const MAX_NOTES = 500;
const MAX_UNDO = 200;
const MAX_KNOWN_FIELDS = 5000;

export class App implements UiContext {
  readonly searcher: UiSearcher;
  readonly zone: Zone;
  readonly store: StoreWatch;
  results: Results | undefined;
  tab: Tab = 'results';
  readonly fields = new Fields(this);
  readonly patterns = new Patterns(this);
  readonly buckets = new Buckets(() => this.results?.funnel, this);
  overlays: Overlay[] = [];
  bar: SearchBar | undefined;
  prompt: Prompt | undefined;
  message: { readonly text: string; readonly isWarning: boolean } | undefined;
  readonly notes: string[] = [];
  isTailing = false;
  /** Which events may take several lines. */
  wraps: 'selected' | 'all' | 'none' = 'selected';
  showsHistogram = true;
  /** The places of the events that are unfolded or, if `unfoldsAll` is set, of the events that are folded. */
  readonly unfolded = new Set<string>();
  unfoldsAll = false;
  showsRawJson = false;
  /** The fields that are shown before each event's text. */
  columns: readonly string[] = [];
  /** The text that `n` goes to, which is highlighted too. */
  found = '';
  readonly marks: Marks;
  /** Labels for the lists, which a log's rotated files share, and for a place in one file. */
  labels = { ofLogs: new Labels([], logPath), ofFiles: new Labels([]) };
  /** Says which logs have changed since they were read. */
  staleness: string | undefined;
  /** The horizontal scroll, in cells. */
  sideways = 0;
  /** Cancels a search that runs besides that of the results, such as the one for the next error. */
  sideSearch: AbortController | undefined;
  /** Set while a query is being parsed. Keys wait for it, since what they mean depends on the outcome. */
  parsing: Promise<void> | undefined;
  private readonly history: string[];
  private readonly earlier: { readonly query: string; readonly place?: RowPosition; readonly tab: Tab }[] = [];
  /** Where the last timeline was left. */
  private lastPlace: RowPosition | undefined;
  private readonly knownFields = new Set<string>();

  constructor(
    readonly host: Host,
    readonly device: Device,
  ) {
    this.searcher = { ask: (name, request, options) => host.searcher.ask(name, request, { ...options, tz: host.tz }) };
    this.zone = zoneNamed(host.tz);
    this.history = [...host.history];
    this.marks = new Marks(host, this);
    this.store = new StoreWatch(this, () => this.storeChanged());
  }

  get overlay(): Overlay | undefined {
    return this.overlays.at(-1);
  }

  get storeEvents(): number {
    return this.store.overview?.events ?? 0;
  }

  /** The pager of the list that has the focus, or of the list that the open detail came from. */
  get pager(): Pager | undefined {
    return this.overlays.findLast((overlay) => overlay.kind === 'source')?.pager ?? this.results?.pager;
  }

  /** The event that the keys act on. */
  get selected(): FoundRow | undefined {
    const { overlay } = this;
    return overlay?.kind === 'detail'
      ? overlay.row
      : overlay?.kind === 'marks'
        ? overlay.selected
        : this.pager?.selected;
  }

  /** The place in time that a new query keeps. There is none at the very newest event, so that stays in view. */
  get place(): RowPosition | undefined {
    const { results, overlays, store } = this;
    if (!results?.outline.isTimeline) return this.lastPlace;
    const inSource = overlays.findLast((overlay) => overlay.kind === 'source')?.pager.selected;
    // A place in the source view starts with the event's line, where a place in the timeline starts with its time.
    if (inSource) return inSource.place.with(0, timeIn(inSource) ?? 0);
    const { place } = results.pager.selected ?? {};
    if (!place) return this.lastPlace;
    const isNewest = results.pager.isAtEnd && place[0] >= (store.seenLatest ?? 0);
    return isNewest && overlays.length === 0 ? undefined : place;
  }

  get summary(): Fields | Patterns | undefined {
    return this.tab === 'fields' || this.tab === 'patterns' ? this[this.tab] : undefined;
  }

  get isBusy(): boolean {
    return Boolean(this.results?.isBusy || this.pager?.isLoading || this.summary?.isLoading || this.sideSearch);
  }

  /** The list or text that the movement keys act on. */
  get focus(): Movable | undefined {
    const { overlay, tab, results, fields } = this;
    if (overlay)
      return overlay.kind === 'source' ? overlay.pager : 'cursor' in overlay ? overlay.cursor : overlay.scroll;
    if (tab === 'results') return results?.showsChart ? results.chart : results?.pager;
    return tab === 'fields' && fields.isOnValues ? fields.valueCursor : this[tab].cursor;
  }

  start(): void {
    this.host.watchIngest?.((update) => this.store.onIngestUpdate(update));
    this.parsing = this.store.start(Boolean(this.host.watchIngest)).then(async () => {
      await this.open(this.host.query, {});
      setImmediate(() => this.lookAtLogs());
    });
  }

  /** Learns which logs there are, and says if the store is behind them. */
  lookAtLogs(): void {
    const sources = this.host.sources();
    this.labels = { ofLogs: new Labels(sources, logPath), ofFiles: new Labels(sources) };
    this.staleness = this.host.staleness?.();
    if (this.staleness) this.warn(this.staleness);
    this.changed();
  }

  stop(): void {
    this.store.stop();
    this.stopSearches();
    this.bar?.close();
  }

  changed(): void {
    if (this.tab === 'buckets') void this.buckets.load();
    this.device.changed();
  }

  say(text: string): void {
    this.message = { text, isWarning: false };
    this.changed();
  }

  warn(text: string): void {
    this.note(text);
    this.message = { text, isWarning: true };
    this.changed();
  }

  note(text: string): void {
    if (!this.notes.includes(text) && this.notes.push(text) > MAX_NOTES) this.notes.shift();
  }

  edit(query = this.results?.query ?? ''): SearchBar {
    const rows = this.results?.outline.view === 'events' ? this.results.pager.rows : [];
    for (const name of [...namesIn(rows), ...this.fields.items.map((field) => field.name)]) {
      if (this.knownFields.size < MAX_KNOWN_FIELDS) this.knownFields.add(name);
    }
    this.bar = new SearchBar(query === '*' ? '' : query, this.history, [...this.knownFields], this);
    return this.bar;
  }

  /** Runs a query in place of the current one. If it has a syntax error, the search bar opens and shows where. */
  search(query: string, view: { place?: RowPosition; tab?: Tab } = {}): void {
    this.parsing = this.open(query, view);
  }

  undo(): void {
    const last = this.earlier.pop();
    if (last) this.parsing = this.open(last.query, last, false);
    else this.say('There is no earlier search.');
  }

  show(tab: Tab): void {
    this.closeOverlays();
    if (tab !== this.tab) this.summary?.stop();
    if (tab === 'buckets' && tab !== this.tab) this.buckets.selectNewestSearched();
    this.tab = tab;
    if (this.results) void this.summary?.show(this.results);
  }

  closeOverlays(kept = 0): void {
    for (const overlay of this.overlays.splice(kept)) if (overlay.kind === 'source') overlay.pager.stop();
  }

  refresh(keepsCounting = false): void {
    const { results } = this;
    if (!results) return;
    if (this.store.wasIngesting && !this.store.ingesting) this.lookAtLogs();
    this.store.markSeen();
    results.refresh(this.isTailing || results.pager.isAtEnd || results.pager.rows.length === 0, keepsCounting);
    void this.summary?.show(results, true);
  }

  stopSearches(): void {
    for (const search of [this.results, this.pager, this.summary]) search?.stop();
    this.sideSearch?.abort();
    this.sideSearch = undefined;
  }

  private async open(query: string, view: { place?: RowPosition; tab?: Tab }, canUndo = true): Promise<void> {
    try {
      const outline = await this.searcher.ask('outline', { query });
      const { results, tab } = this;
      if (outline.writes && this.host.isTemporary) {
        this.edit(query);
        this.say('What this writes would be lost when you quit. Run it with "logidx search --in".');
        return;
      }
      if (outline.writes && results && !this.bar) {
        this.edit(query);
        this.say('This search writes. Press Enter to run it.');
        return;
      }
      if (results && canUndo && results.query !== query) {
        this.earlier.push({ query: results.query, place: results.pager.selected?.place, tab });
        this.earlier.splice(0, this.earlier.length - MAX_UNDO);
      }
      this.lastPlace = view.place ?? this.place;
      this.stopSearches();
      this.bar?.close();
      if (results) results.isClosed = true;
      this.unfolded.clear();
      Object.assign(this, { bar: undefined, sideways: 0, results: new Results(query, outline, this) });
      this.isTailing &&= !outline.writes;
      this.store.markSeen();
      this.results?.start(this.isTailing ? undefined : view.place);
      this.show(view.tab ?? tab);
      this.remember(query);
      for (const hint of misreadings(query, outline.marked, false)) this.warn(hint);
    } catch (error) {
      if ((error as ErrorInfo).remedy) (this.bar ?? this.edit(query)).showError(error as ErrorInfo);
      else this.warn(errorText(error as ErrorInfo));
    } finally {
      this.parsing = undefined;
      this.changed();
    }
  }

  private remember(query: string): void {
    const at = this.history.indexOf(query);
    if (query === '*' || (at >= 0 && at === this.history.length - 1)) return;
    if (at >= 0) this.history.splice(at, 1);
    this.history.push(query);
    this.host.remember(query);
  }

  /** Refreshes the results during the first ingest and in a live tail. At other times they do not move. */
  private storeChanged(): void {
    const { results, store } = this;
    if (!results || results.outline.writes || results.isStopped || this.overlay) return;
    if (results.pager.isLoading || this.summary?.isLoading || this.sideSearch) return;
    if (this.isTailing || store.wasIngesting || (results.outline.isTimeline && results.pager.rows.length === 0)) {
      this.refresh(true);
    }
  }
}
