/** All that the routes ask of whatever runs their searches. Orders and what comes of them are plain JSON data. */

import type { Questions } from '../../search/browse/backend.js';
import type { Wishes } from '../../search/delivery.js';
import type { BucketReport, Tally } from '../../search/funnel.js';
import type { SearchStats } from '../../search/options.js';
import type { Scope } from '../../search/scoped-store.js';
import type { Columns, View } from '../../spl/command.js';
import type { Value } from '../../spl/rows/row.js';
import type { ErrorBody } from '../http-error.js';

export interface Searcher {
  /** Gives `use` each frame in turn, and goes no faster than it does. Rejects with the signal's reason if that aborts. */
  search(
    order: SearchOrder,
    scope: Scope,
    use: (frame: Frame) => Promise<void> | void,
    signal: AbortSignal,
  ): Promise<void>;
  /** Answers a question of the UI, or says what a search head needs to parse a query. */
  ask(question: Question, scope: Scope, onPart: (part: unknown) => void, signal: AbortSignal): Promise<unknown>;
  readonly running: number;
  readonly waiting: number;
  close(): Promise<void>;
}

export interface Question {
  readonly name: keyof Questions | 'summary';
  readonly request: unknown;
  readonly tz?: string;
}

export interface SearchOrder extends Wishes {
  readonly query: string;
  readonly earliest?: string;
  readonly latest?: string;
  readonly tz?: string;
  readonly oldestFirst?: boolean;
  readonly scan?: boolean;
  readonly terms?: readonly string[];
  readonly timeoutMilliseconds?: number;
  /** Whether the ending tells what became of each bucket. */
  readonly wantsFunnel?: boolean;
  /** Whether the counts so far are sent now and then. */
  readonly wantsProgress?: boolean;
}

/** A start once the query has been parsed, then any pages, then an ending. */
export type Frame =
  | Start
  | { readonly kind: 'progress'; readonly stats: SearchStats }
  | Rows
  /** Some of the events' bytes, in base64. It may end within an event. */
  | { readonly kind: 'text'; readonly text: string; readonly count: number }
  | Ending;

export interface Start {
  readonly kind: 'start';
  readonly view: View;
  /** The order's own bounds, in microseconds. */
  readonly earliest?: number;
  readonly latest?: number;
}

export interface Rows {
  readonly kind: 'rows';
  readonly rows: readonly PlainRow[];
  /** About how long the rows are as text. */
  readonly bytes: number;
  readonly columns: Columns;
  readonly isPassage: boolean;
}

export type PlainRow = readonly (readonly [name: string, value: Value])[];

export interface Ending {
  readonly kind: 'end';
  readonly count: number;
  readonly hasMore: boolean;
  readonly columns: Columns;
  readonly stats: SearchStats;
  readonly warnings: readonly string[];
  readonly reasons: readonly string[];
  readonly incompleteness?: ErrorBody;
  readonly funnel?: {
    readonly reports: BucketReport[];
    readonly tally: Tally;
    readonly losses: readonly string[];
    readonly hits: readonly string[];
  };
}
