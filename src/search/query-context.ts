/** The state that a search shares with its subsearches: clock, zone, view of the store, warnings and memory budget. */

import { LogidxError, refuseOption } from '../base/errors.js';
import type { Config } from '../config/config.js';
import { TIME_EXAMPLES } from '../match/time-modifiers.js';
import type { Pipeline } from '../spl/command.js';
import { ALL_TIME, type ParseContext } from '../spl/context.js';
import { QueryParser } from '../spl/parse/parse.js';
import { type MemoryAccount, MemoryScope } from '../spl/runtime/memory.js';
import { nowMicros } from '../time/calendar.js';
import { parseTime, relativeTime } from '../time/relative-time.js';
import { type Zone, zoneNamed } from '../time/zone.js';
import { checkTerms, type SearchRequest } from './api.js';
import { Funnel } from './funnel.js';
import { FieldReaders } from './scan/field-readers.js';
import type { SearchSettings } from './settings.js';
import { type SearchTarget, StoreView } from './store-view.js';

/** Splunk allows 8. The limit also stops a `map` whose search runs the same `map` again. */
export const MAX_SUBSEARCH_DEPTH = 20;

export class QueryContext implements ParseContext {
  readonly now: number;
  readonly zone: Zone;
  readonly store: StoreView;
  readonly funnel: Funnel;
  readonly warnings: Set<string>;
  /** The warnings that any match would show to be wrong. */
  readonly warningsIfEmpty = new Set<string>();
  readonly memory: MemoryScope;
  /** Pays for the funnel's reports. Each subsearch adds one for every bucket, and `map` can run any number. */
  readonly reportMemory: MemoryAccount;
  /** Whether a time counts from `newest` or `oldest`. If so, an open range does not run to the present. */
  countsFromData: boolean;
  private readonly depth: number;
  private readers: FieldReaders | undefined;

  /** A subsearch passes its parent as `outer`. */
  constructor(
    private readonly target: SearchTarget,
    public settings: SearchSettings,
    readonly signal?: AbortSignal,
    private readonly outer?: QueryContext,
  ) {
    this.now = settings.now;
    this.countsFromData = outer?.countsFromData ?? settings.countsFromData ?? false;
    this.zone = zoneNamed(settings.zoneName);
    this.funnel = outer?.funnel ?? new Funnel();
    this.warnings = outer?.warnings ?? new Set();
    this.memory = outer?.memory ?? new MemoryScope();
    this.reportMemory = outer?.reportMemory ?? this.memory.account('map', 'Give it fewer rows, or use join or stats.');
    this.store = outer?.store ?? new StoreView(target, this.funnel, (text) => this.warn(text), settings.isDirect);
    this.depth = outer ? outer.depth + 1 : 0;
    if (this.depth > MAX_SUBSEARCH_DEPTH) {
      throw new LogidxError('LIMIT_EXCEEDED', {
        message: `Subsearches nest more than ${MAX_SUBSEARCH_DEPTH} levels deep.`,
        remedy: 'Keep an inner result with outputlookup, and read it in a second search.',
      });
    }
  }

  /** Starts a search's clock, and resolves the request's time range. */
  static open(
    target: SearchTarget,
    request: Partial<SearchRequest> & { readonly now?: number } = {},
    signal?: AbortSignal,
  ): QueryContext {
    const { tz = request.client?.tz, oldestFirst, scan = false, terms, isDirect, tuning } = request;
    checkTerms(terms);
    const keepsOrigin = Boolean(request.context);
    const fixed = { now: request.now ?? nowMicros(), zoneName: tz, scan, terms, keepsOrigin, isDirect, ...tuning };
    const settings: SearchSettings = { ...fixed, direction: oldestFirst ? 1 : -1, requested: ALL_TIME };
    const context = new QueryContext(target, settings, signal);
    const [earliest, latest] = (['earliest', 'latest'] as const).map((name) => {
      const given = request[name];
      return given === undefined ? ALL_TIME[name] : context.timeOption(name, given);
    });
    context.settings = { ...settings, requested: { earliest, latest }, countsFromData: context.countsFromData };
    return context;
  }

  forSubsearch(): QueryContext {
    return new QueryContext(this.target, this.settings, this.signal, this);
  }

  /** A context for another search of the same store, with a snapshot, funnel and memory budget of its own. */
  fresh(changes?: Partial<SearchSettings>, signal = this.signal): QueryContext {
    return new QueryContext(this.target, { ...this.settings, ...changes }, signal);
  }

  get isSubsearch(): boolean {
    return this.outer !== undefined;
  }

  /** The list of terms that every match of this search must have one of. */
  get terms(): readonly string[] | undefined {
    return this.isSubsearch ? undefined : this.settings.terms;
  }

  /** The first use reads the store's configuration. */
  get fields(): FieldReaders {
    this.readers ??= new FieldReaders({ definitions: this.definitions().knowledge, terms: this.terms }, this);
    return this.readers;
  }

  /** Expands the query's macros, and parses it. */
  parse(query: string): Pipeline {
    return new QueryParser(this).query(query);
  }

  parseTime(text: string): number | undefined {
    const [, end, steps] = /^\s*(newest|oldest)(.*?)\s*$/i.exec(text) ?? [];
    if (end === undefined) return parseTime(text, this.now, this.zone);
    this.countsFromData = true;
    const from = this.store.timeRange()?.[end.toLowerCase() === 'newest' ? 'latest' : 'earliest'] ?? this.now;
    return steps === '' ? from : relativeTime(from, steps, this.zone);
  }

  /** Reads the value of an option as microseconds. `name` is for the error message. */
  timeOption(name: string, given: Date | string): number {
    const micros = given instanceof Date ? given.getTime() * 1000 : this.parseTime(String(given));
    if (micros !== undefined && !Number.isNaN(micros)) return micros;
    return refuseOption(`"${given}" is not a time that ${name} can take.`, TIME_EXAMPLES);
  }

  warn(message: string): void {
    this.warnings.add(message);
  }

  definitions(): Config {
    return this.store.config();
  }
}
