/** A scan whose buckets are pruned, scanned and aggregated by the cluster's nodes. The head opens the manifests. */

import { groupBy } from '../../base/group-by.js';
import type { BucketReport } from '../../search/funnel.js';
import { BucketScan, type Pruner, type ScanOptions } from '../../search/scan/scan.js';
import type { Scanner } from '../../search/scan/scanner.js';
import type { Runner } from '../../search/scan/task.js';
import type { StoredBucket, StoredEntry } from '../../store/catalog/snapshot.js';
import type { Node, TaskDispatcher } from './dispatcher.js';
import type { NodeResult } from './task.js';

/** The head holds the candidates of this many buckets, and as many again can be in flight. */
const MAX_PRUNED_AT_ONCE = 256;
/** Aggregating this much takes a second or two, which bounds the cost of running a lost task again. */
const MAX_AGGREGATE_BYTES = 256 * 1024 * 1024;
const MAX_AGGREGATE_BUCKETS = 256;
/** Each scan task can return a megabyte of matches. */
const MAX_SCANS_IN_FLIGHT = 64;

type Options = Omit<ScanOptions, 'runner'>;

export class ClusterScan extends BucketScan {
  constructor(
    entries: readonly StoredEntry[],
    options: Options,
    private readonly dispatcher: TaskDispatcher,
    private readonly scanner: Scanner,
  ) {
    super(entries, { ...options, runner: runnerOf(dispatcher, options) });
  }

  /** Prunes in windows that double in size, so that a search for the newest few events prunes few buckets. */
  override prefetching(reports: readonly BucketReport[]): Pruner {
    const begun = new Map<BucketReport, () => ReturnType<Pruner>>();
    let next = 0;
    const beginWindow = (): void => {
      const window = reports.slice(next, next + Math.min(next + 1, MAX_PRUNED_AT_ONCE));
      next += window.length;
      for (const group of this.byNode(window).values()) {
        const result = this.dispatcher.run('prune', storedOf(group), group[0].stored);
        // Avoids an unhandled rejection if the search stops before it awaits this result.
        result.then((pruned) => this.addToFunnel(pruned)).catch(() => {});
        for (const [i, report] of group.entries()) {
          begun.set(report, async () => {
            const { verdicts, candidates } = await result;
            this.funnel.record(report, verdicts[i]);
            return candidates[i];
          });
        }
      }
    };
    return (report) => {
      while (next < reports.length && (!begun.has(report) || begun.size <= Math.min(next, MAX_PRUNED_AT_ONCE) / 2))
        beginWindow();
      const take = begun.get(report);
      begun.delete(report);
      return take ? take() : this.prune(report);
    };
  }

  protected override async aggregateBuckets(unread: readonly BucketReport[]): Promise<void> {
    const lanes = [...this.byNode(unread)].flatMap(([node, reports]) => {
      const threads = node?.threads ?? 1;
      const tasks = inTasks(reports, threads).values();
      return Array.from({ length: threads }, async () => {
        for (const group of tasks) {
          const result = await this.dispatcher.run('aggregate', storedOf(group), group[0].stored);
          this.scanner.aggregate?.merge(result.state);
          this.addToFunnel(result);
          for (const [i, report] of group.entries()) this.funnel.record(report, result.verdicts[i]);
        }
      });
    });
    await Promise.all(lanes);
  }

  private byNode(reports: readonly BucketReport[]): Map<Node | undefined, BucketReport[]> {
    return groupBy(reports, ({ stored }) => this.dispatcher.nodesFor(stored)[0]);
  }

  private addToFunnel({ counts, termsHit, warnings }: NodeResult): void {
    this.funnel.add(counts, termsHit);
    warnings.forEach(this.options.warn);
  }
}

function runnerOf(dispatcher: TaskDispatcher, { warn }: Options): Runner {
  let started = 0;
  return {
    /** Grows as the reader takes more, so that `head` starts few tasks. */
    get width(): number {
      return Math.max(Math.min(started, dispatcher.threads, MAX_SCANS_IN_FLIGHT), 1);
    },
    async start(task) {
      started++;
      const result = dispatcher.run('scan', task, task.stored);
      result.then(({ warnings }) => warnings.forEach(warn)).catch(() => {});
      return { result };
    },
    expect: async () => {},
    end: async () => [],
    stop: () => dispatcher.stop(),
  };
}

/** Groups a node's buckets into tasks: at least one for each of its threads, if there are enough buckets. */
function inTasks(reports: readonly BucketReport[], threads: number): BucketReport[][] {
  const total = reports.reduce((sum, { stored }) => sum + stored.bucket.rawBytes, 0);
  const taskBytes = Math.min(total / threads, MAX_AGGREGATE_BYTES);
  const tasks: BucketReport[][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const report of reports) {
    if (bytes >= taskBytes || tasks[tasks.length - 1].length >= MAX_AGGREGATE_BUCKETS) {
      tasks.push([]);
      bytes = 0;
    }
    tasks[tasks.length - 1].push(report);
    bytes += report.stored.bucket.rawBytes;
  }
  return tasks;
}

function storedOf(reports: readonly BucketReport[]): StoredBucket[] {
  return reports.map(({ stored }) => stored);
}
