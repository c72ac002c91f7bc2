/** The contract between a scan and whatever runs its tasks: this machine's threads, or a cluster's nodes. */

import type { Scope, SearchSettings } from '../settings.js';
import type { ScanPlan, SliceTask, TaskResult } from './scanner.js';

export interface Runner {
  /** How many tasks the scan should keep in flight. */
  readonly width: number;
  /** Gives the latest estimate of the search's total slices, so that the runner can decide to start workers. */
  expect(slices: number): Promise<void>;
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
