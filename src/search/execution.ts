/** Runs one pipeline: scans the buckets with the pushed-down steps, and runs the other steps in this thread. */

import { disk } from '../base/file-system.js';
import { ORIGIN } from '../fields/computed-fields.js';
import { EVERYTHING } from '../match/clause.js';
import { NO_LENGTH_LIMIT } from '../match/cursor.js';
import type { Columns, Environment, Output, Pipeline, Step } from '../spl/command.js';
import { QueryParser } from '../spl/parse/parse.js';
import { ALL_FIELDS, type RequiredFields, requiring } from '../spl/rows/required-fields.js';
import type { Pages } from '../spl/rows/row.js';
import type { MemoryScope } from '../spl/runtime/memory.js';
import { columnsAfter, outputOf, pagesOf, releasing, requiredFieldsOf, runSteps } from '../spl/runtime/run.js';
import { resolveSubsearches } from '../spl/runtime/subsearch.js';
import { withTopRows } from '../spl/runtime/top-rows.js';
import type { StoredBucket } from '../store/catalog/snapshot.js';
import { planSearch, splitSteps } from './planner.js';
import type { QueryContext } from './query-context.js';
import { ResultPage } from './results/result-page.js';
import { OrderedMatches } from './scan/merge.js';
import type { Direction } from './scan/order.js';
import type { MatchPage } from './scan/page.js';
import { BucketScan } from './scan/scan.js';
import { Scanner } from './scan/scanner.js';
import type { ScanPlan } from './scan/task.js';
import { TaskRunner } from './scan/task-runner.js';

/** The memory that the funnel's report on one bucket takes. */
const REPORT_BYTES = 64;

export class Execution {
  private scanner: Scanner | undefined;
  /** The columns of the pushed-down steps, saved when the scanner is released. */
  private endColumns: Columns;
  /** Pays for the results of the clause's subsearches, and for the pushed-down steps. */
  private readonly memory: MemoryScope;
  private running: Output | undefined;
  /** The fields that the reader will use. */
  private wanted: RequiredFields = ALL_FIELDS;

  /** `onlyBuckets` replaces the snapshot, for a caller that has chosen the buckets itself. */
  constructor(
    private readonly context: QueryContext,
    private readonly pipeline: Pipeline,
    private readonly direction: Direction,
    private readonly onlyBuckets?: readonly StoredBucket[],
  ) {
    this.memory = context.memory.fork();
  }

  /** Known once the first page has come, or the pages have ended. */
  get columns(): Columns {
    return this.running?.columns();
  }

  /** With no steps, pages hold the matching events and not rows. `maxRows` is the most that the reader will take. */
  async *pages(wanted = ALL_FIELDS, maxRows?: number): AsyncGenerator<ResultPage> {
    this.wanted = keepsRaw(this.pipeline.steps) ? wanted : ALL_FIELDS;
    if (this.pipeline.steps.length > 0) this.running = this.output(maxRows);
    for await (const content of this.running ?? this.inOrder(await this.prepare([])))
      yield new ResultPage(content, this.context, this.columns);
  }

  /** The events that get through the steps, which must all be streaming ones. */
  async *matches(): AsyncGenerator<MatchPage> {
    yield* this.inOrder(await this.prepare(this.pipeline.steps));
  }

  output(maxRows?: number): Output {
    let output: Output | undefined;
    const start = (): Promise<Output> => this.start(withTopRows(this.pipeline.steps, maxRows));
    async function* pages(): Pages {
      output = await start();
      yield* output;
    }
    return outputOf(pages(), () => output?.columns());
  }

  private async start(steps: readonly Step[]): Promise<Output> {
    const { context } = this;
    if (!this.pipeline.filter) return runSteps(steps, outputOf(pagesOf([])), environmentOf(context));
    const { pushedDown, rest } = splitSteps(steps, context);
    const scan = await this.prepare(pushedDown);
    const pages = releasing(this.scannedPages(scan), () => this.releaseScanner());
    const scanned = outputOf(pages, () => this.scannedColumns());
    return runSteps(rest, scanned, environmentOf(context, scan.plan.range));
  }

  private async prepare(pushedDown: readonly Step[]): Promise<BucketScan> {
    const { context, pipeline, direction } = this;
    const { settings, store, funnel, signal } = context;
    const filter = pipeline.filter ?? { clause: EVERYTHING, subsearches: [] };
    const clause = await resolveSubsearches(filter, environmentOf(context, settings.requested, this.memory));
    const plan = planSearch(context, clause, pipeline.steps, this.onlyBuckets !== undefined);
    const buckets = this.onlyBuckets ?? store.buckets();

    const { range, fields } = plan;
    const environment = environmentOf(context, range, this.memory);
    const scanPlan: ScanPlan = {
      clause: plan.clause,
      range,
      direction,
      required: this.required(),
      added: fields.added,
    };
    this.scanner = await Scanner.start(store.files, scanPlan, pushedDown, environment, fields);
    const stepsText = pushedDown.map(({ text }) => text).join(' | ');
    const request = { plan: scanPlan, stepsText, storePath: store.path, scope: store.scope, settings };
    const options = { files: store.files, plan, scan: settings.scan, funnel, signal, warn: environment.warn };
    store.reportStaleness();
    if (store.peers) return store.peers.scan(buckets, options, request, this.scanner);
    // Worker threads can reach only the real disk, and not a test's file system.
    const runner = new TaskRunner(this.scanner, request, store.files === disk ? settings.workers : 0);
    return new BucketScan(buckets, { ...options, runner });
  }

  private required(): RequiredFields {
    const origin = this.context.settings.keepsOrigin ? [ORIGIN] : [];
    return requiring(origin, requiredFieldsOf(this.pipeline.steps, this.wanted));
  }

  private async *inOrder(scan: BucketScan): AsyncGenerator<MatchPage> {
    try {
      yield* new OrderedMatches(scan, this.direction, this.context.settings.maxWaitingBytes).pages();
      await this.mergeWorkers(scan);
    } finally {
      scan.runner.stop();
    }
  }

  private async *scannedPages(scan: BucketScan): Pages {
    const { aggregate, counter } = this.scanner as Scanner;
    if (!aggregate) {
      const makeRow = scan.plan.fields.rowMaker(this.required());
      for await (const page of this.inOrder(scan)) yield page.rows(makeRow);
      return;
    }
    try {
      await scan.aggregate(counter);
      await this.mergeWorkers(scan);
    } finally {
      scan.runner.stop();
    }
    yield* pagesOf(aggregate.finish());
  }

  private async mergeWorkers(scan: BucketScan): Promise<void> {
    for (const { state, warnings } of await scan.runner.end()) {
      this.scanner?.aggregate?.merge(state);
      for (const warning of warnings) this.context.warn(warning);
    }
  }

  private releaseScanner(): void {
    this.endColumns = this.scannedColumns();
    this.scanner = undefined;
    this.memory.release();
  }

  private scannedColumns(): Columns {
    if (!this.scanner) return this.endColumns;
    const { stages, aggregate } = this.scanner;
    return columnsAfter(aggregate ? [...stages, aggregate] : stages, undefined);
  }
}

/** What the commands of a pipeline can reach. It is made here because running a subsearch takes an `Execution`. */
export function environmentOf(
  context: QueryContext,
  range = context.settings.requested,
  memory = context.memory,
): Environment {
  const { now, zone, store, settings } = context;
  return {
    now,
    zone,
    range,
    memory,
    store,
    isOldestFirst: settings.direction === 1 && !context.isSubsearch,
    parseTime: (text) => context.parseTime(text),
    warn: (message) => context.warn(message),
    parse: (query) => context.parse(query),
    parseSearchClause: (text) => new QueryParser(context).searchClauseText(text, NO_LENGTH_LIMIT),
    definitions: () => context.definitions(),
    run(pipeline) {
      context.reportMemory.add(REPORT_BYTES * (pipeline.filter ? store.buckets().length : 0));
      return new Execution(context.forSubsearch(), pipeline, -1).output();
    },
    async pause() {
      await new Promise(setImmediate);
      context.signal?.throwIfAborted();
    },
  };
}

/** A row that has lost its `_raw` is printed as all of its fields, so the reader's choice of fields cannot apply. */
function keepsRaw(steps: readonly Step[]): boolean {
  return requiredFieldsOf(steps, new Set(['_raw'])).has('_raw') && !steps.some(({ text }) => text.includes('_raw'));
}
