/** Chains a pipeline's stages in this thread. */

import type { Aggregate, Columns, Command, StreamingStage, View } from './command.js';
import type { Environment, Output, Step } from './environment.js';
import { ALL_FIELDS, type Needs } from './needs.js';
import type { Pages, Row } from './row.js';

export const PAGE_ROWS = 1000;

/** The fields that the steps need from their input, for the output to have those of `after`. */
export function needsOf(steps: readonly Step[], after: Needs = ALL_FIELDS): Needs {
  return steps.reduceRight(
    (needs, { command }) => (command.kind === 'generating' ? needs : command.needs(needs)),
    after,
  );
}

export function viewOf(steps: readonly Step[]): View {
  return steps.findLast(({ command }) => command.view)?.command.view ?? 'events';
}

export function outputOf(pages: Pages, columns: () => Columns = () => undefined): Output {
  return { [Symbol.asyncIterator]: () => pages[Symbol.asyncIterator](), columns };
}

export async function* pagesOf(rows: Iterable<Row>): Pages {
  let page: Row[] = [];
  for (const row of rows) {
    if (page.push(row) < PAGE_ROWS) continue;
    yield page;
    page = [];
  }
  if (page.length > 0) yield page;
}

/** Stops reading at the limit. With `whenCut`, it reads just far enough to tell whether there was more. */
export async function* firstRows(input: Pages, limit: number, whenCut?: () => void): Pages {
  let left = limit;
  if (left === 0 && !whenCut) return;
  for await (const page of input) {
    const kept = page.slice(0, left);
    left -= page.length;
    if (left < 0) whenCut?.();
    yield kept;
    if (left < 0 || (left === 0 && !whenCut)) return;
  }
}

/** Nothing runs until the output is read. No page of it is empty. */
export function runSteps(steps: readonly Step[], input: Output, environment: Environment): Output {
  return steps.reduce((output, { command }) => runCommand(command, output, environment), input);
}

function runCommand(command: Command, input: Output, environment: Environment): Output {
  let stage: Pick<Aggregate, 'columns'> | undefined;
  const started = <Stage extends Pick<Aggregate, 'columns'>>(it: Stage): Stage => {
    stage = it;
    return it;
  };
  async function* pages(): Pages {
    if (command.kind === 'streaming') yield* stream(started(await command.start(environment)), input);
    else if (command.kind === 'mergeable') yield* aggregate(started(command.start(environment)), input);
    else if (command.kind === 'sequential') yield* started(command.start(environment)).run(input);
    else yield* started(command.start(environment)).run();
  }
  return outputOf(withoutEmpty(pages()), () => (stage?.columns ? stage.columns(input.columns()) : input.columns()));
}

async function* stream(stage: StreamingStage, input: Pages): Pages {
  for await (const page of input) {
    let output: Row[] = [];
    const emit = (row: Row): void => void output.push(row);
    for (const row of page) {
      stage.step(row, emit);
      if (output.length < PAGE_ROWS) continue;
      yield output;
      output = [];
    }
    yield output;
  }
}

async function* aggregate(stage: Aggregate, input: Pages): Pages {
  const rank: [number, number, number, number] = [0, 0, 0, 0];
  for await (const page of input) {
    for (const row of page) {
      rank[0]++;
      stage.add(row, rank);
    }
  }
  yield* pagesOf(stage.finish());
}

async function* withoutEmpty(pages: Pages): Pages {
  for await (const page of pages) if (page.length > 0) yield page;
}

/** One function that takes a row through all of the stages, and gives what comes out to `last`. */
export function chainStages(stages: readonly StreamingStage[], last: (row: Row) => void): (row: Row) => void {
  return stages.reduceRight<(row: Row) => void>((emit, stage) => (row) => stage.step(row, emit), last);
}
