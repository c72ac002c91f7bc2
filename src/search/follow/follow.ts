/** `tail -f` for a query: the last few matches, and then each new one. */

import { setTimeout as sleep } from 'node:timers/promises';
import { LogidxError } from '../../base/errors.js';
import type { FileEvents, LogFiles } from '../../event/log-files.js';
import { EVERYTHING } from '../../match/clause.js';
import type { Pipeline } from '../../spl/command.js';
import { writes } from '../../spl/runtime/run.js';
import { type Chosen, Execution } from '../execution.js';
import { rangeOf } from '../plan.js';
import type { QueryContext } from '../query-context.js';
import { limited, type ResultPage } from '../results/result-page.js';
import type { Direction } from '../scan/order.js';
import type { StoreView } from '../store-view.js';
import { Arrivals } from './arrivals.js';
import { Regrowth } from './regrowth.js';

const POLL_MILLISECONDS = 150;
const DEFAULT_BACKLOG = 10;

/** `backlog` is how many past matches come first, and 0 means all. The pages end when the context's signal aborts. */
export async function* follow(context: QueryContext, pipeline: Pipeline, backlog?: number): AsyncGenerator<ResultPage> {
  const { store, settings, signal } = context;
  const summing = pipeline.steps.find(({ command }) => command.kind !== 'streaming' && !('picks' in command));
  if (summing) {
    throw new LogidxError('BAD_QUERY', {
      message: `A search with ${summing.name} cannot be followed, since it does not work on one event at a time.`,
      remedy: 'Leave out --follow, or keep to commands such as where, eval, rex and table.',
    });
  }
  if (writes(pipeline)) {
    throw new LogidxError('BAD_QUERY', {
      message: 'A search whose subsearch writes cannot be followed, since it would write again for each new event.',
      remedy: 'Run the subsearch by itself first.',
    });
  }
  const regrowth = new Regrowth();

  async function* round(chosen: Chosen, direction: Direction, limit: number): AsyncGenerator<ResultPage> {
    // Each round has a context of its own, so that a follower's memory does not grow.
    const own = context.fresh();
    regrowth.startRound();
    yield* limited(
      new Execution(own, pipeline, direction, { ...chosen, revise: regrowth.revise }).pages(undefined, limit),
      limit,
    );
    for (const warning of own.warnings) context.warn(warning);
    for (const [message, kind] of own.funnel.failures) context.funnel.failures.set(message, kind);
  }

  const hasStart = [settings.requested, rangeOf(pipeline.filter?.clause ?? EVERYTHING)].some(({ earliest }) =>
    Number.isFinite(earliest),
  );
  let count = backlog ?? (hasStart ? 0 : DEFAULT_BACKLOG);
  try {
    for await (const chosen of store.logs ? arrivalsIn(store.logs, signal) : commitsTo(store, signal)) {
      if (count === 0) yield* round(chosen, 1, Number.POSITIVE_INFINITY);
      const newest: ResultPage[] = [];
      if (count > 0) for await (const page of round(chosen, -1, count)) newest.push(page.reversed());
      yield* newest.reverse();
      count = 0;
    }
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
}

/** The first item has all that the store holds. */
async function* commitsTo(store: StoreView, signal: AbortSignal | undefined): AsyncGenerator<Chosen> {
  store.mustExist();
  const arrivals = new Arrivals(store);
  for (let isFirst = true; ; isFirst = false) {
    const buckets = await arrivals.take();
    if (isFirst || buckets.length > 0) yield { buckets };
    await sleep(POLL_MILLISECONDS, undefined, { signal });
  }
}

/** The first item has all that the files hold. */
async function* arrivalsIn(files: LogFiles, signal: AbortSignal | undefined): AsyncGenerator<Chosen> {
  const arrivals = files.follow(signal)[Symbol.asyncIterator]();
  async function* batches(): AsyncGenerator<FileEvents> {
    for (let next = await arrivals.next(); !next.done && next.value !== 'caughtUp'; next = await arrivals.next())
      yield next.value;
  }
  try {
    yield { batches: batches() };
    for (let next = await arrivals.next(); !next.done; next = await arrivals.next())
      if (next.value !== 'caughtUp') yield { batches: [next.value] };
  } finally {
    await arrivals.return?.();
  }
}
