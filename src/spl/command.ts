/**
 * What a command declares: its syntax, the fields that it needs, and how it can be run.
 *
 * The kind decides where. Streaming commands at the head of a pipeline, and a mergeable one right after them, run in
 * the threads that read the buckets; each thread parses them again from their text.
 */

import type { Clause } from '../match/clause.js';
import type { Environment, Output, Pipeline, Step } from './environment.js';
import type { Arguments } from './parse/arguments.js';
import type { RequiredFields } from './rows/required-fields.js';
import type { Pages, Row } from './rows/row.js';

export interface CommandDefinition {
  readonly name: string;
  readonly aliases?: readonly string[];
  /** The help text and the manual are made from these three. */
  readonly syntax: string;
  readonly summary: string;
  readonly example: string;
  /** Must read all of the arguments, and do no I/O. */
  parse(args: Arguments): Command;
}

export type Command = StreamingCommand | MergeableCommand | SequentialCommand | GeneratingCommand;

/** How results are best shown. Until a command says otherwise, they are events. */
export type View = 'events' | 'table' | 'bars' | 'chart' | 'timechart';

/** Every field that the rows can have, in the order to show them; undefined if only the rows can tell. */
export type Columns = readonly string[] | undefined;

interface AnyCommand {
  readonly view?: View;
  /** Whether it gives one row for each that it is given, in order and made from that row alone. */
  readonly keepsEachRow?: boolean;
  /** The fields that its input must have, for its output to have those that the later commands need. */
  requiredFields(after: RequiredFields): RequiredFields;
}

interface AnyStage {
  /** Asked once the stage has given its first page, or has ended. A stage that leaves the columns alone omits it. */
  columns?(before: Columns): Columns;
}

/** Works on each row by itself, in any order and in any thread. */
export interface StreamingCommand extends AnyCommand {
  readonly kind: 'streaming';
  /**
   * Only for a command that changes nothing, and drops every row that fails this clause. The index is then narrowed
   * by it, if the command comes before any that changes rows.
   */
  readonly impliedClause?: Clause;
  start(environment: Environment): StreamingStage | Promise<StreamingStage>;
}

export interface StreamingStage extends AnyStage {
  /** Emits any number of rows, among which may be the one given. */
  step(row: Row, emit: (row: Row) => void): void;
}

/** Sums up its rows, in parts that can be made apart and merged in any order. */
export interface MergeableCommand extends AnyCommand {
  readonly kind: 'mergeable';
  start(environment: Environment): Aggregate;
}

/**
 * A row's place in the order in which the rows would have come: compare the numbers in turn, and the smaller is
 * first. One array is reused for every row, so an aggregate copies what it keeps.
 */
export type Rank = readonly [number, number, number, number];

export interface Aggregate extends AnyStage {
  add(row: Row, rank: Rank): void;
  /** All that was added, as data that `structuredClone` can copy. Called at most once. */
  state(): unknown;
  merge(state: unknown): void;
  finish(): Iterable<Row>;
  /** Present if only the number of rows in each stretch of time matters, which postings can tell. */
  readonly counter?: Counter;
}

export interface Counter {
  /** Whether rows at any times between these two, in microseconds and both included, count alike. */
  isOneBin(earliest: number, latest: number): boolean;
  add(micros: number, count: number): void;
}

/** Sees the rows in order, in the search's own thread. If it stops reading, the search stops. */
export interface SequentialCommand extends AnyCommand {
  readonly kind: 'sequential';
  /** For `head`: the most rows that it reads. */
  readonly maxRows?: number;
  /** For `table`, which keeps each row provided that some row has one of these fields. */
  readonly picks?: readonly string[];
  /** For a full sort: its first field, and a step that gives only its first rows, if that is cheaper. */
  readonly sorting?: { readonly field: string; top(rows: number): Pick<Step, 'text' | 'command'> | undefined };
  start(environment: Environment): SequentialStage;
}

export interface SequentialStage extends AnyStage {
  run(input: Output): Pages;
}

/** Makes rows from nothing, and so stands first, after a leading pipe. */
export interface GeneratingCommand extends Omit<AnyCommand, 'requiredFields'> {
  readonly kind: 'generating';
  /** For a command that is short for a search. The parser puts that in its place, so that the two are planned as one. */
  readonly standsFor?: Pipeline;
  start(environment: Environment): GeneratingStage;
}

export interface GeneratingStage extends AnyStage {
  run(): Pages;
}
