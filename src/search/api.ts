/**
 * The one interface through which the command line, the library, the UI and the server search.
 *
 * Requests, frames and summaries are plain data, so the engine can be anywhere: in this thread (`transports/local.ts`),
 * in another thread or process (`transports/worker.ts`), or behind HTTP (`client/http-searcher.ts`).
 */

import { type ErrorBody, refuseOption } from '../base/errors.js';
import { formatCount } from '../base/text.js';
import type { FilesReport } from '../event/log-files.js';
import type { Clause } from '../match/clause.js';
import type { Columns, View } from '../spl/command.js';
import type { Row } from '../spl/rows/row.js';
import type { AnswerOf, AskOptions, RequestOf, Requests } from './browse/requests.js';
import type { OutcomeRuns, SearchOptions, SearchStats } from './options.js';

export const MAX_NEIGHBOURS = 10_000;
const MAX_TERMS = 200_000;

export interface Searcher {
  /** The search runs as the stream is read, and stops when the reader does. An abort throws the signal's reason. */
  search(request: SearchRequest, signal?: AbortSignal): SearchStream;
  /** Makes a request that has a single answer, such as one page of results or the completions of a word. */
  ask<Name extends keyof Requests>(
    name: Name,
    request: RequestOf<Name>,
    options?: AskOptions<AnswerOf<Name>>,
  ): Promise<AnswerOf<Name>>;
}

/** Gives a `start` frame, and then the results. It can be read once. */
export interface SearchStream extends AsyncIterable<Frame> {
  /** Final once the stream has ended. Until then, only a search in this thread has one. */
  summary(): Summary | undefined;
}

export interface SearchRequest extends Omit<SearchOptions, 'signal' | 'limit'>, OutputShape {
  readonly query: string;
  /** The file that `terms` came from, for an error that suggests a command. */
  readonly termsPath?: string;
  /** Replaces `limit` and `fields` if the query gives a table, which the caller cannot know until it is parsed. */
  readonly forTable?: OutputShape;
  /** Reads just past the limit, to find out `hasMore`. */
  readonly looksFurther?: boolean;
  /** Keeps giving new matches until the signal aborts. */
  readonly follow?: boolean;
  /** Set for an alert, whose warnings nobody reads. A missing lookup then makes the answer incomplete. */
  readonly isAlert?: boolean;
  /** Limits the search clause to the events that have been committed since. Subsearches still see all. */
  readonly arrivals?: ArrivalCursor;
  readonly context?: Neighbours;
  readonly wantsFunnel?: boolean;
  /** Asks a worker for `progress` frames. */
  readonly wantsProgress?: boolean;
  /** Present if the user is on another machine. That machine's zone is used if `tz` is absent. */
  readonly client?: { readonly tz?: string };
}

/** How far a reader of new events has come. An alert stores it as JSON. */
export interface ArrivalCursor {
  /** In milliseconds. No event that was indexed earlier is new. */
  readonly since: number;
  readonly indexes?: Readonly<Record<string, IndexCursor>>;
}

export interface IndexCursor {
  /** The last commit that added an event, and when the reader saw that, in milliseconds. */
  readonly arrived: number;
  readonly at: number;
  /** In seconds. No event that was indexed earlier is new. */
  readonly indexedFrom: number;
  /** Each writer's last sequence number, and when it was last active, in seconds. */
  readonly writers: readonly (readonly [writer: number, sequence: number, activeAt: number])[];
}

/** How many neighbouring events to give on each side of a match. */
export interface Neighbours {
  readonly before: number;
  readonly after: number;
}

export interface OutputShape {
  /** The most results, or with `follow` the number of past matches to start with. 0 means all. */
  readonly limit?: number;
  /** The fields that the reader will use, which saves extracting the rest. `text` asks for `text` frames. */
  readonly fields?: readonly string[] | 'text';
}

export type Frame = StartFrame | RowsFrame | TextFrame | { readonly kind: 'progress'; readonly stats: SearchStats };

/** Describes the parsed query, so that a reader can choose how to show the results. */
export interface StartFrame {
  readonly kind: 'start';
  readonly view: View;
  /** The name of the command that chose the view. */
  readonly viewCommand?: string;
  readonly commands: readonly string[];
  /** Absent if the query starts with a generating command. */
  readonly clause?: Clause;
  /** Set if the query sets times outside its clause's range, as in a later command or a subsearch. */
  readonly hasInnerRange?: boolean;
  /** The request's own time range, in microseconds. */
  readonly earliest?: number;
  readonly latest?: number;
}

export interface RowsFrame {
  readonly kind: 'rows';
  readonly rows: readonly Row[];
  readonly columns: Columns;
  /** With `context`, marks the first rows of each group of neighbouring events. */
  readonly startsGroup?: boolean;
  /** The rows' approximate size as text. Only a server measures it. */
  readonly bytes?: number;
}

/** The events' bytes, with a line feed after each event. A frame may end in the middle of one. */
export interface TextFrame {
  readonly kind: 'text';
  readonly text: Uint8Array;
}

export interface Summary {
  /** The number of results, not counting neighbours. */
  readonly count: number;
  /** Whether the limit left results out. Known only with `looksFurther`. */
  readonly hasMore: boolean;
  readonly columns: Columns;
  readonly stats: SearchStats;
  readonly warnings: readonly string[];
  /** How many of the request's `terms` were found. */
  readonly termsHit: number;
  /** Present if some data could not be read. */
  readonly incompleteness?: ErrorBody;
  /** Present if the request has `wantsFunnel`. */
  readonly funnel?: FunnelSummary;
  /** Present if the request has `arrivals`. It is where the next search should start. */
  readonly arrivals?: ArrivalCursor;
  /** Present if files were searched, and not a store. */
  readonly files?: FilesReport;
}

export interface FunnelSummary extends OutcomeRuns {
  /** The times that the buckets cover, in microseconds. Absent if there are no buckets. */
  readonly period?: readonly [earliest: number, latest: number];
  readonly rawBytes: number;
  readonly inflatedBytes: number;
}

export function checkTerms(terms: readonly string[] = []): void {
  if (terms.length > MAX_TERMS)
    refuseOption(`The list has more than ${formatCount(MAX_TERMS)} terms.`, 'Split it, and search for each part.');
  if (terms.some((term) => /^\**$/.test(term))) refuseOption('The list has an empty term.', 'Take it out.');
}
