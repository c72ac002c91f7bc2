/**
 * The contract between a command and the engine: which fields the command reads, and how it can be run.
 *
 * A command's kind decides where it runs. Streaming commands at the start of a pipeline, and a mergeable one right
 * after them, are pushed down to the threads that scan the buckets. Each thread parses them again from their text.
 */

import type { Clause } from '../match/clause.js';
import type { Environment, Output, Pipeline, Step } from './environment.js';
import type { Arguments } from './parse/arguments.js';
import type { RequiredFields } from './rows/required-fields.js';
import type { Pages, Row } from './rows/row.js';

export interface CommandDefinition {
  readonly name: string;
  readonly aliases?: readonly string[];
  /** The syntax, summary and example appear in `logidx help`, and a test checks that the manual repeats them. */
  readonly syntax: string;
  readonly summary: string;
  readonly example: string;
  /** Reads all of the arguments. It must do no I/O, because scan threads parse the command again. */
  parse(args: Arguments): Command;
}

export type Command = StreamingCommand | MergeableCommand | SequentialCommand | GeneratingCommand;

/** How to display the results. The last command that sets a view decides, and the default is 'events'. */
export type View = 'events' | 'table' | 'bars' | 'chart' | 'timechart';

/** Every field that the rows can have, in display order. Undefined if that is not known before the rows are read. */
export type Columns = readonly string[] | undefined;

interface AnyCommand {
  readonly view?: View;
  /** True if the command emits exactly one row per input row, in order, computed from that row alone. */
  readonly keepsEachRow?: boolean;
  /** The fields that this command's input must have, given the fields that the commands after it require. */
  requiredFields(after: RequiredFields): RequiredFields;
}

interface AnyStage {
  /** The output's columns, given the input's. Called after the first page or the end. Omit it if they are the same. */
  columns?(before: Columns): Columns;
}

/** A command that handles each row independently, so that it can run in any order and in any thread. */
export interface StreamingCommand extends AnyCommand {
  readonly kind: 'streaming';
  /**
   * A clause that every row that passes this command matches. Set it only if the command changes no row. It is used to
   * prune buckets, provided that no earlier command changes rows.
   */
  readonly impliedClause?: Clause;
  start(environment: Environment): StreamingStage | Promise<StreamingStage>;
}

export interface StreamingStage extends AnyStage {
  /** Handles one row, and emits any number of rows. It may change the row that it is given and emit that. */
  step(row: Row, emit: (row: Row) => void): void;
}

/** A command that aggregates rows. Each thread builds a partial state, and the states merge in any order. */
export interface MergeableCommand extends AnyCommand {
  readonly kind: 'mergeable';
  start(environment: Environment): Aggregate;
}

/**
 * A row's position in the search's order, for aggregates that get their rows out of order. Ranks compare element by
 * element, smallest first. One array is reused for every row, so an aggregate must copy a rank that it keeps.
 */
export type Rank = readonly [number, number, number, number];

export interface Aggregate extends AnyStage {
  add(row: Row, rank: Rank): void;
  /** The partial result, as data that `structuredClone` can copy to another thread. Called at most once. */
  state(): unknown;
  merge(state: unknown): void;
  finish(): Iterable<Row>;
  /** Set if the result depends only on row counts per time bin. The scan can then count from the index alone. */
  readonly counter?: Counter;
}

export interface Counter {
  /** Whether all times from `earliest` to `latest` (microseconds, inclusive) fall in the same bin. */
  isOneBin(earliest: number, latest: number): boolean;
  add(micros: number, count: number): void;
}

/** A command that needs its rows in order, and so runs in the search's own thread. The scan stops if it stops. */
export interface SequentialCommand extends AnyCommand {
  readonly kind: 'sequential';
  /** The most rows that the command reads. `head` sets it, so that a sort before it can become a top-N. */
  readonly maxRows?: number;
  /** The fields that `table` keeps. It passes every row on, provided that some row has one of them. */
  readonly picks?: readonly string[];
  /** Set by a full sort: its first sort field, and a cheaper step for only the first `rows` rows, if there is one. */
  readonly sorting?: { readonly field: string; top(rows: number): Pick<Step, 'text' | 'command'> | undefined };
  start(environment: Environment): SequentialStage;
}

export interface SequentialStage extends AnyStage {
  run(input: Output): Pages;
}

/** A command that produces rows without input. It comes first in a query, after a leading pipe. */
export interface GeneratingCommand extends Omit<AnyCommand, 'requiredFields'> {
  readonly kind: 'generating';
  /** The search that this command abbreviates. The parser substitutes it, so that it is planned with later steps. */
  readonly expandsTo?: Pipeline;
  start(environment: Environment): GeneratingStage;
}

export interface GeneratingStage extends AnyStage {
  run(): Pages;
}
