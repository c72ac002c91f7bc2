/** Runs one pipeline: scans the buckets with the pushed-down steps, and runs the other steps in this thread. */

import { disk } from '../base/file-system.js';
import type { FileEvents } from '../event/log-files.js';
import { ORIGIN } from '../fields/computed-fields.js';
import type { EventCursor } from '../fields/event-fields.js';
import { EVERYTHING } from '../match/clause.js';
import { NO_LENGTH_LIMIT } from '../match/cursor.js';
import type { Columns, Environment, Output, Pipeline, Step } from '../spl/command.js';
import { QueryParser } from '../spl/parse/parse.js';
import { ALL_FIELDS, type RequiredFields, requiresAll, requiring, requiringAll } from '../spl/rows/required-fields.js';
import type { Pages, Row } from '../spl/rows/row.js';
import type { MemoryScope } from '../spl/runtime/memory.js';
import { columnsAfter, outputOf, pagesOf, releasing, requiredFieldsOf, runSteps } from '../spl/runtime/run.js';
import { resolveArguments, resolveSubsearches } from '../spl/runtime/subsearch.js';
import { withTopRows } from '../spl/runtime/top-rows.js';
import type { StoredBucket } from '../store/catalog/snapshot.js';
import type { FileScan } from './files/file-scan.js';
import { fitInWorkers, planSearch, splitSteps } from './planner.js';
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

/** What a caller has chosen to scan, in place of the store's snapshot or its files. */
export interface Chosen {
  readonly buckets?: readonly StoredBucket[];
  readonly batches?: AsyncIterable<FileEvents> | Iterable<FileEvents>;
  readonly revise?: Revise;
}

/** Changes the matches before later commands see them. Their rows have `_raw`, even if the results will not show it. */
export type Revise = (page: MatchPage, makeRow: (event: EventCursor) => Row, showsText: boolean) => MatchPage;

type Scan = BucketScan | FileScan;

export class Execution {
  private scanner: Scanner | undefined;
  /** The columns of the pushed-down steps, saved when the scanner is released. */
  private endColumns: Columns;
  /** Pays for the results of the clause's subsearches, and for the pushed-down steps. */
  private readonly memory: MemoryScope;
  private running: Output | undefined;
  /** The fields that the reader will use. */
  private wanted: RequiredFields = ALL_FIELDS;

  constructor(
    private readonly context: QueryContext,
    private pipeline: Pipeline,
    private readonly direction: Direction,
    private readonly chosen?: Chosen,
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
    for await (const content of this.running ?? this.inOrder(await this.prepare([]), maxRows))
      yield new ResultPage(content, this.context, this.columns);
  }

  /** The events that get through the steps, which must all be streaming ones. */
  async *matches(): AsyncGenerator<MatchPage> {
    yield* this.inOrder(await this.prepare(this.pipeline.steps));
  }

  output(maxRows?: number, wanted = this.wanted): Output {
    this.wanted = wanted;
    let output: Output | undefined;
    const start = async (): Promise<Output> => {
      this.pipeline = await resolveArguments(this.pipeline, environmentOf(this.context));
      return this.start(withTopRows(this.pipeline.steps, maxRows), maxRows);
    };
    async function* pages(): Pages {
      output = await start();
      yield* output;
    }
    return outputOf(pages(), () => output?.columns());
  }

  private async start(steps: readonly Step[], maxRows: number | undefined): Promise<Output> {
    const { context } = this;
    const requiredAfter = requiringAll(this.wanted);
    if (!this.pipeline.filter)
      return runSteps(
        steps,
        outputOf(pagesOf([]), () => []),
        { ...environmentOf(context), requiredAfter },
      );
    const { pushedDown, rest } = splitSteps(steps, context);
    const scan = await this.prepare(pushedDown);
    const next = rest.at(0)?.command;
    const maxMatches = next ? (next.kind === 'sequential' ? next.maxRows : undefined) : maxRows;
    const pages = releasing(this.scannedPages(scan, maxMatches), () => this.releaseScanner());
    const scanned = outputOf(pages, () => this.scannedColumns());
    return runSteps(rest, scanned, { ...environmentOf(context, scan.plan.range), requiredAfter });
  }

  private async prepare(pushedDown: readonly Step[]): Promise<Scan> {
    const { context, pipeline, direction, chosen } = this;
    const { settings, store, funnel, signal } = context;
    const filter = pipeline.filter ?? { clause: EVERYTHING, subsearches: [] };
    const clause = await resolveSubsearches(filter, environmentOf(context, settings.requested, this.memory));
    const plan = planSearch(context, clause, pipeline.steps, chosen !== undefined);
    const buckets = chosen?.buckets ?? store.buckets();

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
    if (store.logs) {
      const { FileScan, requestFor } = await import('./files/file-scan.js');
      return new FileScan(plan, chosen?.batches ?? store.logs.read(requestFor(plan, signal)), this.scanner, context);
    }
    const stepsText = pushedDown.map(({ text }) => text).join(' | ');
    const lookups = fields.knowledge.usedLookups();
    const request = { plan: scanPlan, stepsText, lookups, storePath: store.path, scope: store.scope, settings };
    const options = { files: store.files, plan, scan: settings.scan, funnel, signal, warn: environment.warn };
    store.reportStaleness();
    if (store.peers) return store.peers.scan(buckets, options, request, this.scanner);
    // Worker threads can reach only the real disk, and not a test's file system.
    const hasWorkers = store.files === disk && fitInWorkers(lookups, context);
    const runner = new TaskRunner(this.scanner, request, hasWorkers ? settings.workers : 0);
    return new BucketScan(buckets, { ...options, runner });
  }

  private required(): RequiredFields {
    const origin = this.context.settings.keepsOrigin ? [ORIGIN] : [];
    return requiring(
      [...origin, ...(this.chosen?.revise ? ['_raw'] : [])],
      requiredFieldsOf(this.pipeline.steps, this.wanted),
    );
  }

  /** `maxMatches` is the most that the reader will take. */
  private async *inOrder(scan: Scan, maxMatches?: number): AsyncGenerator<MatchPage> {
    const { direction, context, chosen } = this;
    try {
      const pages =
        scan instanceof BucketScan
          ? new OrderedMatches(scan, direction, context.settings.maxWaitingBytes).pages()
          : scan.pages(direction, maxMatches);
      yield* chosen?.revise ? this.revised(pages, chosen.revise) : pages;
      await this.mergeWorkers(scan);
    } finally {
      if (scan instanceof BucketScan) scan.runner.stop();
    }
  }

  private async *revised(pages: AsyncIterable<MatchPage>, revise: Revise): AsyncGenerator<MatchPage> {
    const makeRow = this.context.fields.rowMaker(this.required());
    const shown = requiredFieldsOf(this.pipeline.steps.filter(({ command }) => command.kind !== 'streaming'));
    for await (const page of pages) {
      const revised = revise(page, makeRow, requiresAll(shown) || shown.has('_raw'));
      if (revised.length > 0) yield revised;
    }
  }

  private async *scannedPages(scan: Scan, maxMatches: number | undefined): Pages {
    const { aggregate, counter } = this.scanner as Scanner;
    if (!aggregate) {
      const makeRow = this.context.fields.rowMaker(this.required());
      for await (const page of this.inOrder(scan, maxMatches)) yield page.rows(makeRow);
      return;
    }
    try {
      await scan.aggregate(counter);
      await this.mergeWorkers(scan);
    } finally {
      if (scan instanceof BucketScan) scan.runner.stop();
    }
    yield* pagesOf(aggregate.finish());
  }

  private async mergeWorkers(scan: Scan): Promise<void> {
    for (const { state, warnings } of scan instanceof BucketScan ? await scan.runner.end() : []) {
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
    run(pipeline, wanted) {
      context.reportMemory.add(REPORT_BYTES * (pipeline.filter ? store.buckets().length : 0));
      return new Execution(context.forSubsearch(), pipeline, -1).output(undefined, wanted);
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
