/**
 * All that `logidx ui` asks of an engine. Requests and answers are plain JSON data, so the engine can be in another
 * thread or on another machine. Histograms, fields, patterns and values are ordinary searches.
 */

import type { Bucket } from '../../bucket/bucket.js';
import type { Clause } from '../../match/clause.js';
import type { View } from '../../spl/command.js';
import type { Value } from '../../spl/rows/row.js';
import type { BucketOutcome, SearchStats } from '../options.js';
import type { Direction } from '../scan/order.js';

export interface Backend {
  /** Rejects with something that has a `message`, and a `remedy` and `location` where a `LogidxError` would. */
  ask<Name extends keyof Questions>(
    name: Name,
    request: RequestOf<Name>,
    options?: AskOptions<AnswerOf<Name>>,
  ): Promise<AnswerOf<Name>>;
}

export interface AskOptions<Answer> {
  readonly signal?: AbortSignal;
  /** Given what a slow search has so far. Each row comes once: in a part, or in the answer. */
  onPart?(part: Answer): void;
}

export interface Questions {
  overview: [request: null, answer: Overview];
  outline: [request: { readonly query: string }, answer: Outline];
  search: [request: SearchRequest, answer: Page];
  /** Likely reasons that a search found nothing, a sentence each. */
  whyEmpty: [request: { readonly query: string }, answer: readonly string[]];
  neighbours: [request: NeighboursRequest, answer: Page];
  bucket: [request: { readonly id: string }, answer: BucketFigures | null];
  words: [request: WordsRequest, answer: readonly Word[]];
}

export type RequestOf<Name extends keyof Questions> = Questions[Name][0];
export type AnswerOf<Name extends keyof Questions> = Questions[Name][1];

/** Times are microseconds here and below. */
export interface Overview {
  /** Changes whenever the store does. */
  readonly version: string;
  readonly events: number;
  readonly earliest?: number;
  readonly latest?: number;
}

/** What can be told of a query without running it. */
export interface Outline {
  readonly view: View;
  /** Whether the results are events in the order of their times. */
  readonly isTimeline: boolean;
  /** How many of the query's parts between pipes still give such events. 0 if it reads no events. */
  readonly eventParts: number;
  /** Whether those parts make or change fields, which the search clause then cannot test. */
  readonly changesFields: boolean;
  /** Whether the index can count those events without reading them. */
  readonly isCountable: boolean;
  /** Whether running it changes something, so that it must not be run again unasked. */
  readonly writes: boolean;
  readonly earliest?: number;
  readonly latest?: number;
  readonly marked?: Clause;
}

/** Orders a search's rows, number by number. In a timeline the first is the time; elsewhere it is the row's number. */
export type Place = readonly number[];

export interface Paging {
  /** Left out itself. With none, the page starts at an end. */
  readonly after?: Place;
  /** 1 goes to later places, -1 to earlier ones. */
  readonly direction: Direction;
  /** Only a page of one row is sure to have all of a very long row. */
  readonly limit: number;
}

export interface SearchRequest extends Paging {
  readonly query: string;
  readonly wantsFunnel?: boolean;
}

/** Pages through the source of an event, in the order of its lines. */
export interface NeighboursRequest extends Paging {
  readonly host: string;
  readonly source: string;
  readonly line: number;
  readonly time: number;
}

export interface FoundRow {
  readonly place: Place;
  readonly fields: readonly (readonly [name: string, value: Value])[];
  /** The length of the timestamp that `_raw` starts with, if it does. */
  readonly stampLength?: number;
  readonly isCut?: boolean;
}

export interface Page {
  /** In the direction that was asked for. */
  readonly rows: readonly FoundRow[];
  readonly isEnd: boolean;
  readonly columns?: readonly string[];
  readonly funnel?: FunnelPicture;
  readonly warnings: readonly string[];
  /** Why the answer is incomplete, if it is. */
  readonly loss?: string;
}

/** The lists have an item for each bucket, oldest first. */
export interface FunnelPicture {
  readonly ids: readonly string[];
  /** Of each one's earliest event. */
  readonly times: readonly number[];
  readonly sizes: readonly number[];
  readonly outcomes: readonly BucketOutcome[];
  /** The term that ruled the bucket out, what is wrong with it, or ''. */
  readonly reasons: readonly string[];
  /** The numbers of those that the filter let through for a term that the lexicon lacks. */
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
