/** Runs a pipeline's steps in this thread, as a chain of async generators. */

import type {
  Aggregate,
  Columns,
  Command,
  Environment,
  Output,
  Pipeline,
  Step,
  StreamingStage,
  View,
} from '../command.js';
import { ALL_FIELDS, type RequiredFields } from '../rows/required-fields.js';
import type { Pages, Row } from '../rows/row.js';
import { trackedBytes } from './heap-guard.js';

export const PAGE_ROWS = 1000;
/** A page ends early once this much has been allocated for it, since one row can be megabytes. */
const PAGE_BYTES = 8 * 1024 * 1024;

/** The fields that the steps require from their input, given the fields required `after` them. */
export function requiredFieldsOf(steps: readonly Step[], after: RequiredFields = ALL_FIELDS): RequiredFields {
  return steps.reduceRight(
    (required, { command }) => (command.kind === 'generating' ? required : command.requiredFields(required)),
    after,
  );
}

export function viewOf(steps: readonly Step[]): View {
  return steps.findLast(({ command }) => command.view)?.command.view ?? 'events';
}

/** Whether running the pipeline, with its subsearches, may change the store. */
export function writes({ filter, steps }: Pipeline): boolean {
  const inner = [filter, ...steps].flatMap((part) => part?.subsearches ?? []);
  return steps.some(({ command }) => command.writes) || inner.some(writes);
}

export function columnsAfter(stages: readonly Pick<Aggregate, 'columns'>[], before: Columns): Columns {
  return stages.reduce((columns, stage) => (stage.columns ? stage.columns(columns) : columns), before);
}

export function outputOf(pages: Pages, columns: () => Columns = () => undefined): Output {
  return { [Symbol.asyncIterator]: () => pages[Symbol.asyncIterator](), columns };
}

export async function* pagesOf(rows: Iterable<Row>): Pages {
  let page: Row[] = [];
  let trackedBefore = trackedBytes();
  for (const row of rows) {
    if (page.push(row) < PAGE_ROWS && trackedBytes() - trackedBefore < PAGE_BYTES) continue;
    yield page;
    page = [];
    trackedBefore = trackedBytes();
  }
  if (page.length > 0) yield page;
}

/** Yields the first `limit` rows, and then stops reading the input. */
export async function* firstRows(input: Pages, limit: number): Pages {
  let left = limit;
  if (left === 0) return;
  for await (const page of input) {
    const kept = page.length > left ? page.slice(0, left) : page;
    left -= kept.length;
    yield kept;
    if (left === 0) return;
  }
}

/** Chains the steps onto the input. Nothing runs until the output is read, and the output has no empty pages. */
export function runSteps(steps: readonly Step[], input: Output, environment: Environment): Output {
  const required = [environment.requiredAfter ?? ALL_FIELDS];
  for (let i = steps.length - 1; i > 0; i--) required.unshift(requiredFieldsOf([steps[i]], required[0]));
  return steps.reduce(
    (output, { command }, i) => runCommand(command, output, { ...environment, requiredAfter: required[i] }),
    input,
  );
}

function runCommand(command: Command, input: Output, outer: Environment): Output {
  const environment = { ...outer, memory: outer.memory.fork() };
  let stage: Pick<Aggregate, 'columns'> | undefined;
  const started = <Stage extends Pick<Aggregate, 'columns'>>(it: Stage): Stage => (stage = it);
  async function* pages(): Pages {
    if (command.kind === 'streaming') yield* stream(started(await command.start(environment)), input);
    else if (command.kind === 'mergeable') yield* aggregate(started(command.start(environment)), input);
    else if (command.kind === 'sequential') yield* started(command.start(environment)).run(input);
    else yield* started(command.start(environment)).run();
  }
  let ended: { readonly columns: Columns } | undefined;
  const columns = (): Columns => {
    if (ended) return ended.columns;
    const before = command.kind === 'generating' ? undefined : input.columns();
    return stage?.columns ? stage.columns(before) : before;
  };
  const end = (): void => {
    ended = { columns: columns() };
    stage = undefined;
    environment.memory.release();
  };
  return outputOf(releasing(pages(), end), columns);
}

/**
 * Yields the non-empty pages, then calls `end` and drops its reference to the source. A finished generator still holds
 * its local variables, so keeping the reference would keep everything that its command stored.
 */
export function releasing(pages: Pages, end: () => void): Pages {
  const source: { iterator?: AsyncIterator<Row[]> } = { iterator: pages[Symbol.asyncIterator]() };
  return readOut(source, end);
}

async function* readOut(source: { iterator?: AsyncIterator<Row[]> }, end: () => void): Pages {
  try {
    for (;;) {
      // Unwinds the stack. Each stage calls the one before it, which would overflow in a long pipeline.
      await undefined;
      const next = await source.iterator?.next();
      if (!next || next.done) return;
      if (next.value.length > 0) yield next.value;
    }
  } finally {
    await source.iterator?.return?.();
    source.iterator = undefined;
    end();
  }
}

async function* stream(stage: StreamingStage, input: Pages): Pages {
  let hasLargeRows = false;
  for await (const page of input) {
    let output: Row[] = [];
    let trackedBefore = trackedBytes();
    const emit = (row: Row): void => void output.push(row);
    for (const row of page) {
      // Once rows grow large, the stage gets copies. Otherwise the input page would keep every large value alive.
      stage.step(hasLargeRows ? new Map(row) : row, emit);
      const isLarge = trackedBytes() - trackedBefore >= PAGE_BYTES;
      if (output.length < PAGE_ROWS && !isLarge) continue;
      hasLargeRows ||= isLarge;
      yield output;
      output = [];
      trackedBefore = trackedBytes();
    }
    yield output;
  }
}

async function* aggregate(stage: Aggregate, input: Pages): Pages {
  const rank: [number, number, number, number] = [0, 0, 0, 0];
  for await (const page of input) {
    for (const row of page) {
      rank[0]++;
      stage.add(row, rank, 1);
    }
  }
  yield* pagesOf(stage.finish());
}

/** Starts the streaming commands among the steps, one after another. */
export async function startStages(steps: readonly Step[], environment: Environment): Promise<StreamingStage[]> {
  const stages: StreamingStage[] = [];
  for (const { command } of steps) if (command.kind === 'streaming') stages.push(await command.start(environment));
  return stages;
}

/** Composes streaming stages into one function that takes a row, and passes the resulting rows to `last`. */
export function chainStages(stages: readonly StreamingStage[], last: (row: Row) => void): (row: Row) => void {
  return stages.reduceRight<(row: Row) => void>((emit, stage) => (row) => stage.step(row, emit), last);
}
