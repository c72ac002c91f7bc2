/**
 * The requests of `Searcher.ask`, and their answers. Both are plain JSON data, and all times are microseconds. Most are
 * for the UI, whose histograms, field lists and patterns are ordinary searches.
 */

import type { ErrorBody } from '../../base/errors.js';
import type { Bucket } from '../../bucket/bucket.js';
import type { Clause } from '../../match/clause.js';
import type { Grouping, View } from '../../spl/command.js';
import type { Value } from '../../spl/rows/row.js';
import type { OutcomeRuns, SearchOptions, SearchStats } from '../options.js';
import type { Direction } from '../scan/order.js';

export interface AskOptions<Answer> {
  readonly signal?: AbortSignal;
  /** The zone of days, and of times that name none. The machine's by default. */
  readonly tz?: string;
  /** Receives what a slow search has found so far. Each row comes once: in a part, or in the answer. */
  onPart?(part: Answer): void;
}

export interface Requests {
  overview: [request: null, answer: Overview];
  outline: [request: RangedQuery, answer: Outline];
  /** Reads a time such as `newest-1h`. `name` is the option that it came from, for the error message. */
  time: [request: { readonly name: string; readonly text: string }, answer: number];
  search: [request: PageRequest, answer: Page];
  /** Likely reasons that a search found nothing, a sentence each. */
  whyEmpty: [request: WhyEmptyRequest, answer: readonly string[]];
  /** What could make an answer mislead, a sentence each. */
  hints: [request: HintsRequest, answer: readonly string[]];
  neighbours: [request: NeighboursRequest, answer: Page];
  bucket: [request: { readonly id: string }, answer: BucketFigures | null];
  words: [request: WordsRequest, answer: readonly Word[]];
  savedSearches: [request: null, answer: readonly SavedSearch[]];
}

/** One call of `ask`, as it is sent to a worker or a server. */
export interface AskRequest {
  readonly name: keyof Requests;
  readonly request: unknown;
  readonly tz?: string;
}

export type RequestOf<Name extends keyof Requests> = Requests[Name][0];
export type AnswerOf<Name extends keyof Requests> = Requests[Name][1];

export interface Overview {
  /** Changes whenever the store does. */
  readonly version: string;
  readonly events: number;
  readonly earliest?: number;
  readonly latest?: number;
}

export interface RangedQuery {
  readonly query: string;
  /** Times as in a query. The query's own modifiers replace these. */
  readonly earliest?: string;
  readonly latest?: string;
  /** The moment that relative times count from. The requests of one search share it, so that their ranges agree. */
  readonly now?: number;
}

export interface SavedSearch {
  readonly name: string;
  readonly query: string;
}

/** What is known about a query without running it. */
export interface Outline {
  readonly view: View;
  /** Whether the results are events in the order of their times. */
  readonly isTimeline: boolean;
  /** How many of the query's parts between pipes still give such events. 0 if it reads no events. */
  readonly eventParts: number;
  /** How many parts give events in any order, so with those such as `head` and `dedup`. At least `eventParts`. */
  readonly listedParts: number;
  /** Whether the events of `eventParts` still have the times that a range selects them by. */
  readonly keepsTime: boolean;
  /** How the rows lead back to those events. Absent if they cannot be traced exactly. */
  readonly grouping?: Grouping;
  readonly hasSubsearch: boolean;
  /** How many time modifiers the search clause has, with those of its macros and saved search. */
  readonly modifiers: number;
  /** Whether the query sets times that `earliest` and `latest` do not show, as in a later command or a subsearch. */
  readonly hasInnerRange: boolean;
  /** Whether the `eventParts` make or change fields, which the search clause then cannot test. */
  readonly changesFields: boolean;
  /** Whether the index can count those events without reading them. */
  readonly isCountable: boolean;
  /** Whether running it changes something, so that it must not be run again unasked. */
  readonly writes: boolean;
  /** Whether it writes, or has a `map`, whose searches are not known until they run. */
  readonly mayWrite: boolean;
  /** The range that is searched. */
  readonly earliest?: number;
  readonly latest?: number;
  /** The range that the request gave. */
  readonly requested: { readonly earliest?: number; readonly latest?: number };
  readonly now: number;
  /** Whether a time counts from `newest` or `oldest`. */
  readonly countsFromData: boolean;
  readonly marked?: Clause;
  /** The texts that `marked` looks for. */
  readonly wantedTexts: readonly string[];
}

/** A row's sort key, compared number by number. It starts with the time in a timeline, and otherwise the row number. */
export type RowPosition = readonly number[];

export interface Paging {
  /** The page starts after this row. If absent, it starts at the first or last row. */
  readonly after?: RowPosition;
  /** 1 goes to later positions, -1 to earlier ones. */
  readonly direction: Direction;
  /** Very long rows are shortened, unless the limit is 1. */
  readonly limit: number;
}

export interface PageRequest extends Paging, RangedQuery {
  readonly wantsFunnel?: boolean;
}

export interface WhyEmptyRequest extends Pick<SearchOptions, 'earliest' | 'latest' | 'oldestFirst' | 'terms'> {
  readonly query: string;
  /** How many events the search's clause matched. Without it, a query that has commands gets no reasons. */
  readonly matched?: number;
}

export interface HintsRequest extends WhyEmptyRequest {
  /** Looks for the fields that the query relies on. Ask for it if the answer is empty, or has a column of zeros. */
  readonly missingFields?: boolean;
  /** Looks for names that hold one of the query's words. */
  readonly longerWords?: boolean;
}

/** Pages through the source of an event, in the order of its lines. */
export interface NeighboursRequest extends Paging {
  readonly host: string;
  readonly source: string;
  readonly line: number;
  readonly time: number;
}

export interface FoundRow {
  readonly place: RowPosition;
  readonly fields: readonly (readonly [name: string, value: Value])[];
  /** Where in `_raw` the timestamp is, if it opens the event or is an access log's. */
  readonly stamp?: readonly [start: number, end: number];
  /** Present if the event is JSON: its message, or else the values that name it. */
  readonly headline?: readonly string[];
  readonly isCut?: boolean;
}

export interface Page {
  /** In the direction that was asked for. */
  readonly rows: readonly FoundRow[];
  readonly isEnd: boolean;
  readonly columns?: readonly string[];
  readonly funnel?: FunnelPicture;
  readonly warnings: readonly string[];
  /** The first partial failure, if the answer is incomplete. */
  readonly loss?: string;
  /** All the failures of a search, with their remedies. */
  readonly incompleteness?: ErrorBody;
}

/** The lists have an item for each bucket, or each group that a manifest has judged together. */
export interface FunnelPicture extends OutcomeRuns {
  /** Empty for a group. */
  readonly ids: readonly string[];
  /** The time of each bucket's earliest event. */
  readonly times: readonly number[];
  /** The time of each bucket's latest event. */
  readonly ends: readonly number[];
  readonly sizes: readonly number[];
  /** The term that ruled the bucket out, what is wrong with it, or ''. */
  readonly reasons: readonly string[];
  /** The positions of the buckets whose Bloom filter passed a term that their lexicon lacks. */
  readonly falsePositives: readonly number[];
  readonly stats: SearchStats;
}

export interface BucketFigures extends Bucket {
  readonly index: string;
  /** Absent for a bucket that has no filter, or a damaged one. */
  readonly filter?: { readonly fill: number; readonly falsePositiveRate: number };
}

export interface WordsRequest {
  readonly kind: 'command' | 'function' | 'aggregate' | 'term';
  readonly prefix: string;
}

export interface Word {
  readonly text: string;
  readonly note: string;
}
