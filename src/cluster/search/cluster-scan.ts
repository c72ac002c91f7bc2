/** A sweep whose buckets are narrowed, scanned and folded by the cluster's nodes. Only pruning by time stays here. */

import type { BucketReport } from '../../search/funnel.js';
import type { Candidates } from '../../search/prune/prune-bucket.js';
import { isCountedWhole } from '../../search/scan/aggregate.js';
import { BucketScan, type ScanOptions } from '../../search/scan/scan.js';
import type { Scanner } from '../../search/scan/scanner.js';
import type { Runner } from '../../search/scan/task-runner.js';
import type { Counter } from '../../spl/command.js';
import type { StoredBucket } from '../../store/catalog/snapshot.js';
import type { Dispatcher, Node } from './dispatcher.js';
import type { Account, Swept } from './task.js';

/** The head keeps the candidates of this many buckets, and as many again are on their way. */
const MAX_NARROWED_AT_ONCE = 256;
/** A fold of this much takes a second or two, which is all that a lost one costs. */
const MAX_FOLD_BYTES = 256 * 1024 * 1024;
const MAX_FOLD_BUCKETS = 256;
/** Each may bring a megabyte of matches. */
const MAX_SCANS_UNDER_WAY = 64;

type Options = Omit<ScanOptions, 'runner'>;

export class ClusterScan extends BucketScan {
  constructor(
    buckets: readonly StoredBucket[],
    options: Options,
    private readonly dispatcher: Dispatcher,
    private readonly scanner: Scanner,
  ) {
    super(buckets, { ...options, runner: runnerOf(dispatcher, options) });
  }

  /** The windows double, so that a search for the newest few events narrows few buckets. */
  override inTurn(reports: readonly BucketReport[]): (report: BucketReport) => Promise<Candidates | undefined> {
    const begun = new Map<BucketReport, () => Promise<Candidates | undefined>>();
    let next = 0;
    const beginWindow = (): void => {
      const window = reports.slice(next, next + Math.min(next + 1, MAX_NARROWED_AT_ONCE));
      next += window.length;
      for (const group of this.byNode(window).values()) {
        const answer = this.dispatcher.run('narrow', storedOf(group), group[0].stored);
        // A search that stops early never asks for it.
        answer.then((account) => this.enter(account)).catch(() => {});
        for (const [i, report] of group.entries()) {
          begun.set(report, async () => {
            const { outcomes, candidates } = await answer;
            this.settle(report, outcomes[i]);
            return candidates[i];
          });
        }
      }
    };
    return (report) => {
      while (next < reports.length && (!begun.has(report) || begun.size <= Math.min(next, MAX_NARROWED_AT_ONCE) / 2))
        beginWindow();
      const take = begun.get(report);
      begun.delete(report);
      return take ? take() : this.narrow(report);
    };
  }

  override async fold(counter: Counter | undefined): Promise<void> {
    const unread = this.reports.filter((report) => !isCountedWhole(this, report, counter));
    const lanes = [...this.byNode(unread)].flatMap(([node, reports]) => {
      const threads = node?.threads ?? 1;
      const tasks = inTasks(reports, threads).values();
      return Array.from({ length: threads }, async () => {
        for (const group of tasks) {
          const answer = await this.dispatcher.run('fold', storedOf(group), group[0].stored);
          this.scanner.aggregate?.merge(answer.state);
          this.enter(answer);
          for (const [i, report] of group.entries()) this.settle(report, answer.outcomes[i]);
        }
      });
    });
    await Promise.all(lanes);
  }

  private byNode(reports: readonly BucketReport[]): Map<Node | undefined, BucketReport[]> {
    const groups = new Map<Node | undefined, BucketReport[]>();
    for (const report of reports) {
      const [node] = this.dispatcher.nodesFor(report.stored);
      if (!groups.get(node)?.push(report)) groups.set(node, [report]);
    }
    return groups;
  }

  private enter({ tally, hits, warnings }: Account): void {
    this.funnel.add(tally);
    for (const entry of hits) this.funnel.hits.add(entry);
    warnings.forEach(this.options.warn);
  }

  private settle(report: BucketReport, { outcome, reason }: Swept['outcomes'][number]): void {
    this.funnel.settle(report, outcome, reason);
  }
}

function runnerOf(dispatcher: Dispatcher, { warn }: Options): Runner {
  let started = 0;
  return {
    /** It widens as the reader takes more. */
    get width(): number {
      return Math.max(Math.min(started, dispatcher.threads, MAX_SCANS_UNDER_WAY), 1);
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

/** At least one for each thread, if there are buckets enough. */
function inTasks(reports: readonly BucketReport[], threads: number): BucketReport[][] {
  const total = reports.reduce((sum, { stored }) => sum + stored.bucket.rawBytes, 0);
  const taskBytes = Math.min(total / threads, MAX_FOLD_BYTES);
  const tasks: BucketReport[][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const report of reports) {
    if (bytes >= taskBytes || tasks[tasks.length - 1].length >= MAX_FOLD_BUCKETS) {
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
