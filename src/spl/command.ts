/**
 * The contract between a command and the engine: which fields the command reads, and how it can be run.
 *
 * A command's kind decides where it runs. Streaming commands at the start of a pipeline, and a mergeable one right
 * after them, are pushed down to the threads that scan the buckets. Each thread parses them again from their text.
 */

import type { RegexWords } from '../fields/regex-subject.js';
import type { Clause } from '../match/clause.js';
import type { TimeUnit } from '../time/relative-time.js';
import type { ParseContext, StoreAccess, TimeRange } from './context.js';
import type { RequiredFields } from './rows/required-fields.js';
import type { Pages, Row } from './rows/row.js';
import type { RowBatch } from './rows/row-batch.js';
import type { MemoryScope } from './runtime/memory.js';

export type Command = StreamingCommand | MergeableCommand | SequentialCommand | GeneratingCommand;

/** How to display the results. The last command that sets a view decides, and the default is 'events'. */
export type View = 'events' | 'table' | 'bars' | 'chart' | 'timechart';

/** Every field that the rows can have, in display order. Undefined if that is not known before the rows are read. */
export type Columns = readonly string[] | undefined;

/** The size of a bin, as a `span` option gives it. */
export interface Span {
  readonly text: string;
  readonly count: number;
  /** The time unit. A span without one is in seconds when it is applied to a time. */
  readonly unit?: TimeUnit;
  /** The day on which a week starts, where 0 is Sunday. */
  readonly weekday?: number;
  /** The base of a logarithmic span. The bins of `2log10` start at 2, 20, 200 and so on. */
  readonly logBase?: number;
}

/** The fields whose values say which input rows an output row stands for. */
export interface Grouping {
  readonly fields: readonly string[];
  /** Set if `_time` is the start of a bin. A `fitted` span is an automatic one, and no bin of it is left out. */
  readonly span?: Span | 'fitted';
  /** The value that marks a row which sums up the groups that were left out. */
  readonly other?: string;
}

interface AnyCommand {
  readonly view?: View;
  /** Set only if each output row can be traced to its input rows, as a drill-down does. */
  readonly grouping?: Grouping;
  /** If set, the command adds no rows, and writes no fields but these. A name may have wildcards. */
  readonly changes?: readonly string[];
  /** Set if the command replaces `_time` by the start of its bin of this span. */
  readonly timeSpan?: Span;
  /** True if the command emits exactly one row per input row, in order, computed from that row alone. */
  readonly keepsEachRow?: boolean;
  /** True if running the command changes the store. The UI does not rerun such a search, and it cannot be followed. */
  readonly writes?: boolean;
  /** The index that the command adds events to. */
  readonly collectsInto?: string;
  /** Set if subsearches give the command's arguments. Runs them, and returns the step to plan in this one's place. */
  resolve?(environment: Environment): Promise<Step>;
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
  /** Set if the command uses `_raw` only to match a regex, and cannot tell where in it the matches are. */
  readonly rawRegex?: RegexWords;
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
  /** `times` is 1 unless `takesRepeats` is set. */
  add(row: Row, rank: Rank, times: number): void;
  /** Set if `add` ignores the rank, does not keep the row, and can count it several times. */
  readonly takesRepeats?: boolean;
  /** A quicker way to add many rows, if `takesRepeats` is set. It may add none, and return false. */
  addBatch?(batch: RowBatch): boolean;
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

/** A search clause and its subsearches. Each subsearch placeholder in the clause is an index into the list. */
export interface SearchClause {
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
  readonly filter?: SearchClause;
  readonly steps: readonly Step[];
}

export interface Output extends Pages {
  /** The output's columns. They are valid only after the first page has arrived, or the pages have ended. */
  columns(): Columns;
}

/** What a running command can use. `search/` implements it. */
export interface Environment extends ParseContext {
  /** The time range of the search that feeds this pipeline. */
  readonly range: TimeRange;
  readonly isOldestFirst: boolean;
  /** The search's memory budget. Whatever a command charges to it is released when the command ends. */
  readonly memory: MemoryScope;
  /** The fields that the commands after this one require. `runSteps` sets it, and absent means all. */
  readonly requiredAfter?: RequiredFields;
  /** Runs another search, over the range that the user asked for outside the query. Its rows have `wanted`. */
  run(pipeline: Pipeline, wanted?: RequiredFields): Output;
  /** Parses a whole query, such as one that `map` has filled in. */
  parse(query: string): Pipeline;
  /** Parses the text that a subsearch produced as a search clause. */
  parseSearchClause(text: string): SearchClause;
  /** Yields to the event loop, and throws if the search was cancelled. Call it in long loops that read no bucket. */
  pause(): Promise<void>;
  readonly store: StoreAccess;
}
