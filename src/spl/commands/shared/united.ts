/** Unites the rows of several searches, for `union` and `multisearch`. */

import type { Columns, Environment, Output, Pipeline, SequentialStage } from '../../command.js';
import { joinColumns } from '../../rows/columns.js';
import { requiring } from '../../rows/required-fields.js';
import { numberOf, type Pages, type Row } from '../../rows/row.js';
import { RowBuffer } from '../../runtime/row-buffer.js';
import { pagesOf } from '../../runtime/run.js';
import { runSubsearch } from './subsearch-rows.js';

/** Whether a search gives its events in the order of their times. */
export function isStreaming({ filter, steps }: Pipeline): boolean {
  return filter !== undefined && steps.every(({ command }) => command.kind === 'streaming');
}

/** The searches run in turn, so that only one has threads at a time. With `interleaves`, events are merged by time. */
export function startUnited(
  pipelines: readonly Pipeline[],
  { interleaves, maxout }: { readonly interleaves: boolean; readonly maxout?: number },
  environment: Environment,
): SequentialStage {
  const { requiredAfter, isOldestFirst, memory } = environment;
  const wanted = requiredAfter && interleaves ? requiring(['_time'], requiredAfter) : requiredAfter;
  let added: Columns = [];
  return {
    columns: (before) => joinColumns(before, added),
    async *run(input) {
      const buffers: RowBuffer[] = [];
      try {
        for (const pipeline of pipelines) {
          const buffer = new RowBuffer(memory);
          buffers.push(buffer);
          const output = runSubsearch(pipeline, environment, maxout, wanted);
          for await (const page of output) for (const row of page) buffer.add(row);
          added = joinColumns(added, output.columns());
        }
        if (interleaves) {
          // A subsearch always runs newest first.
          const rowsOf = (buffer: RowBuffer, i: number): Iterator<Row, undefined> =>
            isOldestFirst && isStreaming(pipelines[i]) ? reversed(buffer) : buffer.rows();
          yield* interleaved(input, new TimeMerge(buffers.map(rowsOf), isOldestFirst ? 1 : -1));
        } else {
          yield* input;
          for (const buffer of buffers) yield* buffer.pages();
        }
      } finally {
        for (const buffer of buffers) buffer.close();
      }
    },
  };
}

function* reversed(buffer: RowBuffer): Generator<Row, undefined> {
  for (const page of buffer.pagesReversed()) yield* page;
}

async function* interleaved(input: Output, others: TimeMerge): Pages {
  function* among(page: readonly Row[]): Generator<Row> {
    for (const row of page) {
      yield* others.before(row);
      yield row;
    }
  }
  // The rows of a table, whose columns are known, have an order of their own.
  for await (const page of input) yield* pagesOf(input.columns() ? page : among(page));
  yield* pagesOf(others.before(undefined));
}

/** Merges lists that are each in order. Of equal times, the earlier list's comes first. */
class TimeMerge {
  private readonly heads: { row: Row; place: number; readonly rest: Iterator<Row, undefined> }[];

  constructor(
    lists: readonly Iterator<Row, undefined>[],
    private readonly direction: 1 | -1,
  ) {
    this.heads = lists.flatMap((rest) => {
      const row = rest.next().value;
      return row ? [{ row, place: this.placeOf(row), rest }] : [];
    });
  }

  /** Gives the rows that come before this one, or all that are left. */
  *before(limit: Row | undefined): Generator<Row> {
    const { heads } = this;
    const end = limit ? this.placeOf(limit) : Number.POSITIVE_INFINITY;
    while (heads.length > 0) {
      const first = heads.reduce((a, b) => (b.place < a.place ? b : a));
      if (first.place >= end) return;
      yield first.row;
      const row = first.rest.next().value;
      if (row) [first.row, first.place] = [row, this.placeOf(row)];
      else heads.splice(heads.indexOf(first), 1);
    }
  }

  /** A row with no time waits for no other. */
  private placeOf(row: Row): number {
    const time = numberOf(row.get('_time'));
    return time === undefined ? Number.NEGATIVE_INFINITY : time * this.direction;
  }
}
