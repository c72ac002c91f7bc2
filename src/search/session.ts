/** What a search and all of its subsearches share: one moment, zone, snapshot of the store, funnel and memory budget. */

import { LogidxError } from '../base/errors.js';
import { type Config, readConfig } from '../config/config.js';
import { type Clause, combine, testsOf } from '../match/clause.js';
import { NO_LENGTH_LIMIT } from '../match/cursor.js';
import type { Environment, Output, ParseContext, Pipeline, Step, TimeRange } from '../spl/environment.js';
import { QueryParser } from '../spl/parse/parse.js';
import { type MemoryAccount, MemoryScope } from '../spl/runtime/memory.js';
import type { StoredBucket } from '../store/catalog/snapshot.js';
import type { StoreFolder } from '../store/store-folder.js';
import { parseTime, relativeTime } from '../time/relative-time.js';
import { type Zone, zoneNamed } from '../time/zone.js';
import { DistantStore } from './distant-store.js';
import { Execution } from './execution.js';
import { Funnel } from './funnel.js';
import { hintsOf, Plan } from './plan.js';
import { HAS_MATCHED, NO_ADDED_FIELDS } from './scan/added-fields.js';
import { FieldReaders } from './scan/field-readers.js';
import type { Direction } from './scan/order.js';
import { type Scope, ScopedStore } from './scoped-store.js';
import { StoreView } from './store-view.js';

/** Splunk's is 8. It also ends a `map` whose search runs that `map` again. */
export const MAX_SUBSEARCH_DEPTH = 20;
/** A table takes over ten times the size of its file, in each thread that reads it. */
const MAX_WORKER_LOOKUP_BYTES = 1024 * 1024;
const REPORT_BYTES = 64;

/** Plain data, so that a worker can have the same. */
export interface SessionSettings {
  /** Microseconds. */
  readonly now: number;
  readonly zoneName: string | undefined;
  /** The range asked for outside the query. */
  readonly requested: TimeRange;
  readonly direction: Direction;
  readonly scan: boolean;
  /** Every match has one of these. They are no part of a subsearch. */
  readonly terms?: readonly string[];
  /** Whether rows keep `_origin`, by which their neighbours are found. */
  readonly keepsOrigin?: boolean;
  readonly isDirect?: boolean;
  /** Whether `requested` counts from the data's own times. */
  readonly countsFromData?: boolean;
  /** Taken from the store, if that has one, so that it reaches every thread. */
  readonly scope?: Scope;
  /** Fixes the number of worker threads. */
  readonly workers?: number;
  readonly maxWaitingBytes?: number;
}

export class Session implements ParseContext {
  readonly store: StoreFolder;
  readonly settings: SessionSettings;
  readonly now: number;
  readonly zone: Zone;
  readonly funnel: Funnel;
  readonly warnings: Set<string>;
  readonly memory: MemoryScope;
  /** The funnel keeps a report on each bucket for each subsearch, and `map` can run any number of those. */
  private readonly reportMemory: MemoryAccount;
  private readonly view: StoreView;
  private readonly depth: number;
  /** Whether a time has been counted from `newest` or `oldest`, so that the present has no part in the range. */
  countsFromData: boolean;
  private readers: FieldReaders | undefined;
  private config: Config | undefined;

  /** `outer` is the session of the search that this one is a subsearch of. */
  constructor(
    store: StoreFolder,
    settings: SessionSettings,
    readonly signal?: AbortSignal,
    private readonly outer?: Session,
  ) {
    this.store = settings.scope ? new ScopedStore(store, settings.scope) : store;
    this.settings = this.store instanceof ScopedStore ? { ...settings, scope: this.store.scope } : settings;
    this.now = settings.now;
    this.countsFromData = outer?.countsFromData ?? settings.countsFromData ?? false;
    this.zone = zoneNamed(settings.zoneName);
    this.funnel = outer?.funnel ?? new Funnel();
    this.warnings = outer?.warnings ?? new Set();
    this.memory = outer?.memory ?? new MemoryScope();
    this.reportMemory = outer?.reportMemory ?? this.memory.account('map', 'Give it fewer rows, or use join or stats.');
    this.view =
      outer?.view ?? new StoreView(this.store, this.funnel, (message) => this.warn(message), settings.isDirect);
    this.depth = outer ? outer.depth + 1 : 0;
    if (this.depth > MAX_SUBSEARCH_DEPTH) {
      throw new LogidxError('LIMIT_EXCEEDED', {
        message: `Subsearches nest more than ${MAX_SUBSEARCH_DEPTH} levels deep.`,
        remedy: 'Keep an inner result with outputlookup, and read it in a second search.',
      });
    }
  }

  get buckets(): readonly StoredBucket[] {
    return this.view.buckets();
  }

  parseTime(text: string): number | undefined {
    const [, end, steps] = /^\s*(newest|oldest)(.*?)\s*$/i.exec(text) ?? [];
    if (end === undefined) return parseTime(text, this.now, this.zone);
    this.countsFromData = true;
    const from = this.span()?.[end.toLowerCase() === 'newest' ? 'latest' : 'earliest'] ?? this.now;
    return steps === '' ? from : relativeTime(from, steps, this.zone);
  }

  /** The times of the store's oldest and newest events, if it has any. */
  span(): TimeRange | undefined {
    if (this.store instanceof DistantStore) return this.store.summary.span;
    const spans: TimeRange[] = this.buckets.map(({ bucket }) => bucket).filter(({ events }) => events > 0);
    if (spans.length === 0) return undefined;
    return spans.reduce((a, b) => ({
      earliest: Math.min(a.earliest, b.earliest),
      latest: Math.max(a.latest, b.latest),
    }));
  }

  /** The first call reads the store's configuration. */
  get fields(): FieldReaders {
    const terms = this.outer ? undefined : this.settings.terms;
    this.readers ??= new FieldReaders({ rules: this.definitions().extractions, terms });
    return this.readers;
  }

  plan(own: Clause, steps: readonly Step[], isFollowed = false): Plan {
    const clause = this.settings.terms && !this.outer ? combine('and', [own, HAS_MATCHED]) : own;
    // A search for words alone is spared the reading of the configuration.
    const readsFields = steps.length > 0 || testsOf(clause).some(({ kind }) => kind === 'field');
    return new Plan({
      clause,
      hints: hintsOf(steps),
      requested: this.settings.requested,
      now: isFollowed || this.countsFromData ? undefined : this.now,
      fields: readsFields ? this.fields : new FieldReaders(NO_ADDED_FIELDS),
    });
  }

  warn(message: string): void {
    this.warnings.add(message);
  }

  definitions(): Config {
    this.config ??=
      this.outer?.definitions() ?? (this.store instanceof DistantStore ? this.store.config() : readConfig(this.store));
    return this.config;
  }

  /** Expands the query's macros too. */
  parse(query: string): Pipeline {
    return new QueryParser(this).query(query);
  }

  /** Runs nothing, and warns of each lookup file that the search or its subsearches would not find. */
  check({ filter, steps }: Pipeline): void {
    for (const name of steps.flatMap(({ lookups = [] }) => lookups)) this.view.expectLookup(name);
    for (const pipeline of [filter, ...steps].flatMap((part) => part?.subsearches ?? [])) this.inner().check(pipeline);
  }

  /** Each worker would run the step's subsearches again, and hold its own copy of the step's lookups. */
  fitsInWorkers({ subsearches, lookups = [] }: Step): boolean {
    return subsearches.length === 0 && lookups.every((name) => this.view.lookupBytes(name) <= MAX_WORKER_LOOKUP_BYTES);
  }

  /** Runs a subsearch. */
  run(pipeline: Pipeline): Output {
    this.reportMemory.add(REPORT_BYTES * (pipeline.filter ? this.buckets.length : 0));
    return new Execution(this.inner(), pipeline, -1).output();
  }

  environment(range: TimeRange, memory = this.memory): Environment {
    return {
      now: this.now,
      zone: this.zone,
      range,
      memory,
      isOldestFirst: this.settings.direction === 1 && !this.outer,
      parseTime: (text) => this.parseTime(text),
      warn: (message) => this.warn(message),
      run: (pipeline) => this.run(pipeline),
      parse: (query) => this.parse(query),
      parseFilter: (text) => new QueryParser(this).filterText(text, NO_LENGTH_LIMIT),
      definitions: () => this.definitions(),
      pause: async () => {
        await new Promise(setImmediate);
        this.signal?.throwIfAborted();
      },
      store: this.view,
    };
  }

  private inner(): Session {
    return new Session(this.store, this.settings, this.signal, this);
  }
}
