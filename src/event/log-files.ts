/** Logs that are searched where they are, with no store. `ingest/direct/` reads them for `search/`. */

import type { Events } from './events.js';

export interface LogFiles {
  /** Gives at least the events that are asked for, a source at a time. Each batch is valid until the next. */
  read(request: FilesRequest): AsyncIterable<FileEvents>;
  /** Gives what the logs hold, then `caughtUp`, and then what is added. An event that grows is given again. */
  follow(signal: AbortSignal | undefined): AsyncIterable<FileEvents | 'caughtUp'>;
  /** Says that a second `read` will come, for which a pipe must be kept. */
  expectRereading(): void;
  readonly canReread: boolean;
  readonly report: FilesReport;
}

export interface FilesRequest {
  /** Each list holds alternatives, and a wanted event has one from every list. */
  readonly needles?: readonly (readonly Needle[])[];
  wantsSource?(name: string): boolean;
  /** Asks only for the events that start on these lines, in rising order, by source id. */
  readonly lines?: ReadonlyMap<string, readonly number[]>;
  /** How many events are wanted on each side of those. */
  readonly margin?: number;
  readonly signal?: AbortSignal;
}

/** Text in some decoding of an event. It is ASCII in lower case, or has no case. */
export interface Needle {
  readonly text: string;
  /** Whether no ASCII letter or digit comes just before it, and just after it. */
  readonly startsWord: boolean;
  readonly endsWord: boolean;
}

/** Consecutive events of a source have rising sequence numbers, which are the same in every reading. */
export interface FileEvents {
  readonly events: Events;
  readonly index: string;
  /** A bit for each event that may be wanted. Absent if all may be. */
  readonly candidates?: Int32Array;
}

/** What the first reading has met so far. */
export interface FilesReport {
  readonly sources: number;
  readonly bytes: number;
  /** The bytes that were made into events. The others were only looked through for a word. */
  readonly parsedBytes: number;
  readonly notices: readonly { readonly level: 'note' | 'problem'; readonly name: string; readonly message: string }[];
}
