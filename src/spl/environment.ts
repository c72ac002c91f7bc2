/** What commands can use outside the pipeline. `search/` implements these interfaces. */

import type { Config } from '../config/config.js';
import type { LookupTable } from '../lookups/lookup-csv.js';
import type { LookupChange } from '../lookups/lookups.js';
import type { Clause } from '../match/clause.js';
import type { StoredBucket } from '../store/catalog/snapshot.js';
import type { Zone } from '../time/zone.js';
import type { Columns, Command } from './command.js';
import type { Pages } from './rows/row.js';
import type { MemoryScope } from './runtime/memory.js';

/** A range in microseconds. `earliest` is inclusive and `latest` is exclusive. An open end is infinite. */
export interface TimeRange {
  readonly earliest: number;
  readonly latest: number;
  /** The current time, if the range has a start but no end. It excludes no event, but charts extend at least to it. */
  readonly nominalLatest?: number;
}

/** The range as charts and `addinfo` show it. */
export function nominalRange({ earliest, latest, nominalLatest = latest }: TimeRange): TimeRange {
  return { earliest, latest: nominalLatest };
}

export const ALL_TIME: TimeRange = { earliest: Number.NEGATIVE_INFINITY, latest: Number.POSITIVE_INFINITY };

/** A search clause and its subsearches. Each subsearch placeholder in the clause is an index into the list. */
export interface Filter {
  readonly clause: Clause;
  readonly subsearches: readonly Subsearch[];
}

export interface Subsearch extends Pipeline {
  /** Set if the subsearch supplies the values of one test, as in `user=[...]`. It is the text before them: `user=`. */
  readonly test?: string;
}

export interface Step {
  readonly name: string;
  /** The command as written, without its pipe. */
  readonly text: string;
  readonly command: Command;
  /** The subsearches in the command's arguments. A step that has any is never pushed down to the scan threads. */
  readonly subsearches: readonly Pipeline[];
  /** The names of the lookup files that the command reads. */
  readonly lookups?: readonly string[];
}

export interface Pipeline {
  /** The search clause that selects the events. Absent if the first step generates the rows. */
  readonly filter?: Filter;
  readonly steps: readonly Step[];
}

export interface Output extends Pages {
  /** The output's columns. They are valid only after the first page has arrived, or the pages have ended. */
  columns(): Columns;
}

/** What a command can use while it is parsed. It is fixed when the search starts, and the same in every thread. */
export interface ParseContext {
  /** When the search started, in microseconds. */
  readonly now: number;
  readonly zone: Zone;
  /** Parses an absolute or relative time to microseconds. Returns undefined if the text is not a time. */
  parseTime(text: string): number | undefined;
  /** Reports a problem that does not stop the search. A repeated message is shown once. */
  warn(message: string): void;
  /** Macros and saved searches. The first call reads the store's configuration. */
  definitions(): Pick<Config, 'macros' | 'searches'>;
}

export interface Environment extends ParseContext {
  /** The time range of the search that feeds this pipeline. */
  readonly range: TimeRange;
  readonly isOldestFirst: boolean;
  /** The search's memory budget. Whatever a command charges to it is released when the command ends. */
  readonly memory: MemoryScope;
  /** Runs another search, over the range that the user asked for outside the query. */
  run(pipeline: Pipeline): Output;
  /** Parses a whole query, such as one that `map` has filled in. */
  parse(query: string): Pipeline;
  /** Parses the text that a subsearch produced as a search clause. */
  parseFilter(text: string): Filter;
  /** Yields to the event loop, and throws if the search was cancelled. Call it in long loops that read no bucket. */
  pause(): Promise<void>;
  readonly store: StoreAccess;
}

/** The parts of the store that commands can use directly: lookup files and bucket metadata. */
export interface StoreAccess {
  /** Reads a lookup file, and throws if it does not exist. */
  readLookup(name: string): LookupTable;
  /** Returns whether a lookup file exists, and warns the user if it does not. */
  expectLookup(name: string): boolean;
  changeLookup(name: string, change: LookupChange): Promise<void>;
  buckets(): readonly StoredBucket[];
  /** Visits the lexicon of a bucket that has one: its tokens, or its `name::value` terms. */
  walkTerms(bucket: StoredBucket, kind: 'tokens' | 'fields', visit: TermVisitor): Promise<void>;
}

export type TermVisitor = (term: string, events: number) => void;
