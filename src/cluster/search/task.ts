/** What a search head asks of another node, and what comes back. All of it is plain data. */

import type { BucketReport, Tally } from '../../search/funnel.js';
import type { PlanInput } from '../../search/plan.js';
import type { Candidates } from '../../search/prune/prune-bucket.js';
import type { ScanRequest } from '../../search/scan/scan-service.js';
import type { SliceTask, TaskResult } from '../../search/scan/scanner.js';
import type { StoredBucket } from '../../store/catalog/snapshot.js';
import type { Member } from '../membership/members.js';
import type { LookupPrints } from './lookup-digests.js';

/** What a node's main process tells the process of a search that it is about to start. */
export interface Briefing {
  /** With its credentials. */
  readonly url: string;
  readonly nodes: readonly Pick<Member, 'runId' | 'name' | 'threads'>[];
  /** A node must have come this far, to have the same lookups. */
  readonly commit: number;
  /** Why the store may lack buckets. */
  readonly loss?: string;
}

export interface RemoteTask<Kind extends TaskKind = TaskKind> {
  /** The same for all tasks of one sweep. */
  readonly sweepId: string;
  readonly order: ScanRequest;
  readonly input: Omit<PlanInput, 'fields'>;
  /** A node that has others must refuse the errand. */
  readonly lookups: LookupPrints;
  readonly kind: Kind;
  readonly task: Tasks[Kind];
}

export type TaskKind = keyof Tasks;

export interface Tasks {
  readonly narrow: readonly StoredBucket[];
  readonly scan: SliceTask;
  /** Narrows and scans whole buckets into an aggregate of its own, so that a lost one can simply be done again. */
  readonly fold: readonly StoredBucket[];
}

export interface Answers {
  readonly narrow: Swept & { readonly candidates: readonly (Candidates | undefined)[] };
  readonly scan: Account & TaskResult;
  readonly fold: Swept & { readonly state: unknown };
}

export interface Account {
  readonly tally: Tally;
  readonly losses: readonly string[];
  readonly hits: ReadonlySet<string>;
  readonly warnings: readonly string[];
}

export interface Swept extends Account {
  /** In the order of the task's buckets. */
  readonly outcomes: readonly Omit<BucketReport, 'stored'>[];
}
