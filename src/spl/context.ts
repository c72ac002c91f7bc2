/** A search's time range, settings and store, as commands see them. `search/` implements these interfaces. */

import type { Config } from '../config/config.js';
import type { LookupDefinition } from '../config/definitions.js';
import type { EventSink } from '../event/new-events.js';
import type { LocationFile } from '../lookups/locations.js';
import type { LookupTable } from '../lookups/lookup-csv.js';
import type { LookupChange } from '../lookups/lookups.js';
import type { StoredBucket } from '../store/catalog/snapshot.js';
import type { Zone } from '../time/zone.js';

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

/** The parts of the store that commands can use directly: lookup files and bucket metadata. */
export interface StoreAccess {
  /** Reads a lookup file, and throws if it does not exist. */
  readLookup(name: string): LookupTable;
  lookupDefinition(name: string): LookupDefinition | undefined;
  /** Whether the search's token, if it has one, was granted the lookup. */
  mayReadLookup(name: string): boolean;
  /** Returns whether a lookup file exists, and warns the user if it does not. */
  expectLookup(name: string): boolean;
  changeLookup(name: string, change: LookupChange): Promise<void>;
  readonly locations: LocationFile;
  /** Throws unless the search may add events to the index. The sink takes none once the answer is incomplete. */
  sinkFor(index: string): Promise<EventSink>;
  buckets(): readonly StoredBucket[];
  /** Visits a rolled bucket's tokens, or its `name::value` terms. It may pass over those that cannot fit `pattern`. */
  walkTerms(bucket: StoredBucket, kind: 'tokens' | 'fields', visit: TermVisitor, pattern?: string): Promise<void>;
}

export type TermVisitor = (term: string, events: number) => void;
