/** What commands need from outside the pipeline. `search/` supplies it. */

import type { Config } from '../config/config.js';
import type { LookupTable } from '../lookups/lookup-csv.js';
import type { LookupChange } from '../lookups/lookups.js';
import type { Clause } from '../match/clause.js';
import type { StoredBucket } from '../store/catalog/snapshot.js';
import type { Zone } from '../time/zone.js';
import type { Columns, Command } from './command.js';
import type { Pages } from './rows/row.js';
import type { MemoryScope } from './runtime/memory.js';

/** Microseconds; `earliest` is included and `latest` is not. An open end is infinite. */
export interface TimeRange {
  readonly earliest: number;
  readonly latest: number;
  /** For a range with only a start, the present. It leaves out no event, but a chart runs at least that far. */
  readonly nominalLatest?: number;
}

/** The range as charts and `addinfo` show it. */
export function nominalRange({ earliest, latest, nominalLatest = latest }: TimeRange): TimeRange {
  return { earliest, latest: nominalLatest };
}

export const ALL_TIME: TimeRange = { earliest: Number.NEGATIVE_INFINITY, latest: Number.POSITIVE_INFINITY };

/** A search clause, with the subsearches that its placeholders are numbered by. */
export interface Filter {
  readonly clause: Clause;
  readonly subsearches: readonly Subsearch[];
}

export interface Subsearch extends Pipeline {
  /** If it gives the values of a test and not a whole clause: the text of that test up to its value, as in `user=`. */
  readonly test?: string;
}

export interface Step {
  readonly name: string;
  /** The command as written, without its pipe. */
  readonly text: string;
  readonly command: Command;
  /** The subsearches among its arguments. A step that has any stays in the search's own thread. */
  readonly subsearches: readonly Pipeline[];
  /** The names of the lookup files that it reads. */
  readonly lookups?: readonly string[];
}

export interface Pipeline {
  /** Absent if the first step generates the rows. */
  readonly filter?: Filter;
  readonly steps: readonly Step[];
}

export interface Output extends Pages {
  /** Ask once the first page has come, or the pages have ended. */
  columns(): Columns;
}

/** Fixed when the search starts, and the same in every thread. */
export interface ParseContext {
  /** Microseconds. */
  readonly now: number;
  readonly zone: Zone;
  /** Microseconds, or undefined if the text is no time. */
  parseTime(text: string): number | undefined;
  /** Tells the user, once, of something that does not stop the search. */
  warn(message: string): void;
  /** Macros and saved searches. The first call reads the store's configuration. */
  definitions(): Pick<Config, 'macros' | 'searches'>;
}

export interface Environment extends ParseContext {
  /** The time range of the search that feeds this pipeline. */
  readonly range: TimeRange;
  readonly isOldestFirst: boolean;
  /** What a command takes from it is given back when the command ends. */
  readonly memory: MemoryScope;
  /** Runs another search, over the range that the user asked for outside the query. */
  run(pipeline: Pipeline): Output;
  /** Parses a whole query, such as one that `map` has filled in. */
  parse(query: string): Pipeline;
  /** Parses a subsearch's result as a search clause. */
  parseFilter(text: string): Filter;
  /** For a long loop that reads no bucket: lets the thread do other work, and throws if the search was stopped. */
  pause(): Promise<void>;
  readonly store: StoreAccess;
}

/** What commands can reach of the store, besides its events. */
export interface StoreAccess {
  /** Throws if there is no such file. */
  readLookup(name: string): LookupTable;
  /** Warns if there is no such file. */
  expectLookup(name: string): boolean;
  changeLookup(name: string, change: LookupChange): Promise<void>;
  buckets(): readonly StoredBucket[];
  /** Visits the lexicon of a bucket that has one: its tokens, or its `name::value` terms. */
  walkTerms(bucket: StoredBucket, kind: 'tokens' | 'fields', visit: TermVisitor): Promise<void>;
}

export type TermVisitor = (term: string, events: number) => void;
