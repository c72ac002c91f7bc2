/** One pass of a plan over logs that have no index. Their order is unknown, so all is read before a match is given. */

import type { FileEvents, FilesRequest } from '../../event/log-files.js';
import { conjuncts } from '../../match/clause.js';
import { valueTest } from '../../match/value-match.js';
import type { Plan } from '../plan.js';
import { pruningOf } from '../prune/clause-query.js';
import type { QueryContext } from '../query-context.js';
import type { Direction } from '../scan/order.js';
import type { MatchPage } from '../scan/page.js';
import { RunMerge } from '../scan/run-merge.js';
import type { Scanner } from '../scan/scanner.js';
import type { Run } from '../scan/task.js';
import { needlesOf } from './needles.js';

/** For a reader that takes more, the matches are not thinned out as they come. */
const MAX_KEPT_MATCHES = 20_000;

/** Asks only for what can match. */
export function requestFor({ clause, hints, fields }: Plan, signal: AbortSignal | undefined): FilesRequest {
  const needles = [clause, ...hints].flatMap((part) => needlesOf(pruningOf(part, fields).indexQuery));
  const tests = conjuncts(clause).flatMap((test) =>
    test.kind === 'field' && test.field === 'source' ? [valueTest(test)] : [],
  );
  return { needles, wantsSource: (name) => tests.every((test) => test(name)), signal };
}

export class FileScan {
  constructor(
    readonly plan: Plan,
    private readonly batches: AsyncIterable<FileEvents> | Iterable<FileEvents>,
    private readonly scanner: Scanner,
    private readonly context: QueryContext,
  ) {}

  async aggregate(): Promise<void> {
    for await (const _ of this.runs());
  }

  /** `maxMatches` is the most that the reader will take. */
  async *pages(direction: Direction, maxMatches = Number.POSITIVE_INFINITY): AsyncGenerator<MatchPage> {
    const { isSample, maxWaitingBytes } = this.context.settings;
    const merge = new RunMerge(direction, maxWaitingBytes);
    let held = 0;
    try {
      for await (const run of this.runs()) {
        merge.add(run);
        held += run.order.length;
        if (isSample) yield* merge.takeBefore(undefined);
        if (maxMatches <= MAX_KEPT_MATCHES && held > 2 * maxMatches) {
          merge.keepFirst(maxMatches);
          held = maxMatches;
        }
        await merge.spillIfLarge();
      }
      yield* merge.takeBefore(undefined);
    } finally {
      merge.close();
    }
  }

  private async *runs(): AsyncGenerator<Run> {
    for await (const batch of this.batches) {
      const { counts, termsHit, run } = this.scanner.scanBatch(batch);
      this.context.funnel.add(counts, termsHit);
      if (run) yield run;
    }
  }
}
