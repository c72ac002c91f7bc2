/** The contract between a scan and whatever runs its tasks: this machine's threads, or a cluster's nodes. */

import type { Bucket } from '../../bucket/bucket.js';
import type { Events } from '../../event/events.js';
import type { Clause } from '../../match/clause.js';
import type { TimeRange } from '../../spl/context.js';
import type { RequiredFields } from '../../spl/rows/required-fields.js';
import type { Row } from '../../spl/rows/row.js';
import type { StoredBucket } from '../../store/catalog/snapshot.js';
import type { ScanCounts, Verdict } from '../funnel.js';
import type { Candidates } from '../prune/prune-bucket.js';
import type { Scope, SearchSettings } from '../settings.js';
import type { AddedFields } from './added-fields.js';
import type { Direction, SortKey } from './order.js';

export interface ScanPlan {
  readonly clause: Clause;
  readonly range: TimeRange;
  readonly direction: Direction;
  /** The fields to extract from each event for the pushed-down steps. */
  readonly required: RequiredFields;
  readonly added: AddedFields;
}

/** Some of a bucket's candidates. */
export interface SliceTask extends Candidates {
  readonly stored: StoredBucket;
  /** For a task of one block: how many of its candidates to take, in the search's order, and from which. */
  readonly window?: { readonly from?: SortKey; readonly take: number };
}

/** Matches in order: `order` lists their numbers in `events`, and in `rows` if commands have made rows of them. */
export interface Run {
  readonly index: string;
  readonly events: Events;
  readonly order: Uint32Array;
  readonly rows?: readonly Row[];
  readonly bytes: number;
}

/** The candidates of a block that a window has left: the first one's sort key, and how many came before it. */
export interface Rest {
  readonly first: SortKey;
  readonly taken: number;
}

export interface TaskResult {
  readonly counts: ScanCounts;
  /** One for each slice that could not be read. */
  readonly failures: readonly Verdict[];
  /** The entries of the list of terms that the matches have. */
  readonly termsHit: ReadonlySet<string>;
  /** Absent if nothing matched, or if the matches went into the aggregate. */
  readonly run?: Run;
  readonly rest?: Rest;
}

const MAX_TASK_SLICES = 16;

/** The mean text of a bucket's slices. */
export const sliceBytesOf = ({ rawBytes, slices }: Bucket): number => rawBytes / slices;

/** How many of a bucket's slices make a task of about this much text. */
export function slicesFor(bytes: number, bucket: Bucket): number {
  return Math.min(Math.max(Math.round(bytes / sliceBytesOf(bucket)), 1), MAX_TASK_SLICES);
}

export interface Runner {
  /** How many tasks the scan should keep in flight. */
  readonly width: number;
  /** Gives the latest estimate of the text that is left to scan, so that the runner can decide to start workers. */
  expect(bytes: number): Promise<void>;
  /** Resolves once the task has been handed over, or has been done in this thread. */
  start(task: SliceTask): Promise<{ readonly result: Promise<TaskResult> }>;
  /** Collects what each worker has aggregated. Call it when every task has ended. */
  end(): Promise<WorkerResult[]>;
  stop(): void;
}

/** All that another thread or node needs to make a scanner like the search's own. */
export interface ScanRequest {
  readonly plan: ScanPlan;
  /** The pushed-down steps, which the worker parses again. */
  readonly stepsText: string;
  /** The automatic lookups that the scan reads. */
  readonly lookups: readonly string[];
  readonly storePath: string;
  readonly scope?: Scope;
  readonly settings: SearchSettings;
}

/** The methods of a worker thread. */
export interface ScanWorker {
  prepare(request: ScanRequest): Promise<void>;
  /**
   * Scans, and hands over the aggregate's state if it has grown past `maxBytes`. So the search's own thread holds
   * nearly all that counts against the memory budget, however many workers there are.
   */
  scanWithin(request: { task: SliceTask; maxBytes: number }): Promise<TaskResult & { state?: unknown }>;
  end(): WorkerResult;
}

export interface WorkerResult {
  /** The state of the worker's aggregate, if it has one. */
  readonly state: unknown;
  readonly warnings: readonly string[];
}
