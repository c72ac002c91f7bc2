/** Runs one pipeline: decides which of its steps go beside the buckets, sweeps, and runs the rest here. */

import { disk } from '../base/file-system.js';
import { ORIGIN } from '../fields/computed-fields.js';
import { combine } from '../match/clause.js';
import type { Columns } from '../spl/command.js';
import type { Environment, Output, Pipeline, Step } from '../spl/environment.js';
import { ALL_FIELDS, type RequiredFields, requiring } from '../spl/rows/required-fields.js';
import type { Pages } from '../spl/rows/row.js';
import type { MemoryScope } from '../spl/runtime/memory.js';
import { outputOf, pagesOf, releasing, requiredFieldsOf, runSteps } from '../spl/runtime/run.js';
import { resolveFilter } from '../spl/runtime/subsearch.js';
import { withTopRows } from '../spl/runtime/top-rows.js';
import type { StoredBucket } from '../store/catalog/snapshot.js';
import { ResultPage } from './results/result-page.js';
import { OrderedMatches } from './scan/merge.js';
import type { Direction } from './scan/order.js';
import type { MatchPage } from './scan/page.js';
import { BucketScan } from './scan/scan.js';
import { Scanner, type ScanPlan } from './scan/scanner.js';
import { TaskRunner } from './scan/task-runner.js';
import { ScopedStore } from './scoped-store.js';
import type { Session } from './session.js';

/** The steps that can run beside the buckets: the streaming ones at the head, and a mergeable one right after. */
export function splitSteps(steps: readonly Step[], session: Session): { near: Step[]; far: Step[] } {
  const canMove = (step: Step | undefined, kind: string): boolean =>
    step?.command.kind === kind && session.fitsInWorkers(step);
  let count = 0;
  while (canMove(steps[count], 'streaming')) count++;
  if (canMove(steps[count], 'mergeable')) count++;
  return { near: steps.slice(0, count), far: steps.slice(count) };
}

/** A row that has lost its `_raw` is shown as all of its fields, whichever the reader asked for. */
function keepsRaw(steps: readonly Step[]): boolean {
  return requiredFieldsOf(steps, new Set(['_raw'])).has('_raw') && !steps.some(({ text }) => text.includes('_raw'));
}

export class Execution {
  private scanner: Scanner | undefined;
  /** What the steps beside the buckets left as columns, once they have ended. */
  private endColumns: Columns;
  /** For the results of the clause's subsearches, and the steps beside the buckets. */
  private readonly memory: MemoryScope;
  private running: Output | undefined;
  /** The fields that the reader will use. */
  private wanted: RequiredFields = ALL_FIELDS;

  /** A follower gives the buckets. */
  constructor(
    private readonly session: Session,
    private readonly pipeline: Pipeline,
    private readonly direction: Direction,
    private readonly followed?: readonly StoredBucket[],
  ) {
    this.memory = session.memory.fork();
  }

  get columns(): Columns {
    return this.running?.columns();
  }

  /** With no steps, the matching events go to the reader as they are. The reader will take at most `maxRows`. */
  async *pages(wanted = ALL_FIELDS, maxRows?: number): AsyncGenerator<ResultPage> {
    this.wanted = keepsRaw(this.pipeline.steps) ? wanted : ALL_FIELDS;
    if (this.pipeline.steps.length > 0) this.running = this.output(maxRows);
    for await (const content of this.running ?? this.inOrder(await this.prepare([])))
      yield new ResultPage(content, this.session);
  }

  /** The events that get through the steps, all of which must be streaming ones. */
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
    const { session } = this;
    if (!this.pipeline.filter)
      return runSteps(steps, outputOf(pagesOf([])), session.environment(session.settings.requested));
    const { near, far } = splitSteps(steps, session);
    const sweep = await this.prepare(near);
    const pages = releasing(this.nearPages(sweep), () => this.endNearSteps());
    return runSteps(
      far,
      outputOf(pages, () => this.nearColumns()),
      session.environment(sweep.plan.range),
    );
  }

  private async prepare(near: readonly Step[]): Promise<BucketScan> {
    const { session, pipeline, direction } = this;
    const { settings, store, funnel, signal } = session;
    const filter = pipeline.filter ?? { clause: combine('and', []), subsearches: [] };
    const clause = await resolveFilter(filter, session.environment(settings.requested, this.memory));
    const plan = session.plan(clause, pipeline.steps, this.followed !== undefined);
    const buckets = this.followed ?? session.buckets;

    const environment: Environment = session.environment(plan.range, this.memory);
    const scanPlan: ScanPlan = {
      clause: plan.clause,
      range: plan.range,
      direction,
      needs: this.needs(),
      added: plan.fields.added,
    };
    this.scanner = await Scanner.start(store.files, scanPlan, near, environment, plan.fields);
    const order = {
      plan: scanPlan,
      stepsText: near.map(({ text }) => text).join(' | '),
      storePath: store.path,
      settings,
    };
    const options = { files: store.files, plan, scan: settings.scan, funnel, signal, warn: environment.warn };
    if (store instanceof ScopedStore && store.peers) return store.peers.sweep(buckets, options, order, this.scanner);
    // Another file system than the disk exists only in this thread.
    const runner = new TaskRunner(this.scanner, order, store.files === disk ? settings.workers : 0);
    return new BucketScan(buckets, { ...options, runner });
  }

  private needs(): RequiredFields {
    return requiring(
      this.session.settings.keepsOrigin ? [ORIGIN] : [],
      requiredFieldsOf(this.pipeline.steps, this.wanted),
    );
  }

  private async *inOrder(sweep: BucketScan): AsyncGenerator<MatchPage> {
    try {
      yield* new OrderedMatches(sweep, this.direction, this.session.settings.maxWaitingBytes).pages();
      await this.gather(sweep);
    } finally {
      sweep.runner.stop();
    }
  }

  private async *nearPages(sweep: BucketScan): Pages {
    const { aggregate, counter } = this.scanner as Scanner;
    if (!aggregate) {
      const makeRow = sweep.plan.fields.rowMaker(this.needs());
      for await (const page of this.inOrder(sweep)) yield page.rows(makeRow);
      return;
    }
    try {
      await sweep.fold(counter);
      await this.gather(sweep);
    } finally {
      sweep.runner.stop();
    }
    yield* pagesOf(aggregate.finish());
  }

  private async gather(sweep: BucketScan): Promise<void> {
    for (const { state, warnings } of await sweep.runner.end()) {
      this.scanner?.aggregate?.merge(state);
      for (const warning of warnings) this.session.warn(warning);
    }
  }

  private endNearSteps(): void {
    this.endColumns = this.nearColumns();
    this.scanner = undefined;
    this.memory.release();
  }

  private nearColumns(): Columns {
    if (!this.scanner) return this.endColumns;
    const { stages, aggregate } = this.scanner;
    return [...stages, aggregate].reduce<Columns>(
      (columns, stage) => (stage?.columns ? stage.columns(columns) : columns),
      undefined,
    );
  }
}
