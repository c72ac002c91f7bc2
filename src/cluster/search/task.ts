/** The tasks that a search head sends to other nodes, and their results. All of it is plain data. */

import type { ScanCounts, Verdict } from '../../search/funnel.js';
import type { PlanInput } from '../../search/plan.js';
import type { Candidates } from '../../search/prune/prune-bucket.js';
import type { ScanRequest, SliceTask, TaskResult } from '../../search/scan/task.js';
import type { StoredBucket } from '../../store/catalog/snapshot.js';
import type { Member } from '../membership/membership.js';
import type { LookupDigests } from './lookup-digests.js';

/** The state of the cluster when a search starts, which a node's main process passes to the search's process. */
export interface ClusterView {
  /** NATS's URL, with its credentials. */
  readonly url: string;
  readonly nodes: readonly Pick<Member, 'runId' | 'name' | 'threads'>[];
  /** A node must have reached this commit to have the same lookups as the head. */
  readonly commit: number;
  /** Present if this node may not know of the newest buckets. It says why. */
  readonly staleness?: string;
}

export interface RemoteTask<Kind extends TaskKind = TaskKind> {
  /** The same for all tasks of one scan, so that a node can reuse its scanner. */
  readonly scanId: string;
  readonly request: ScanRequest;
  readonly planInput: Omit<PlanInput, 'fields'>;
  /** A node whose lookups differ must refuse the task. */
  readonly lookups: LookupDigests;
  readonly kind: Kind;
  readonly work: Work[Kind];
}

export type TaskKind = keyof Work;

export interface Work {
  readonly prune: readonly StoredBucket[];
  readonly scan: SliceTask;
  /** Prunes and scans whole buckets into a new aggregate, so that a lost task can simply be run again. */
  readonly aggregate: readonly StoredBucket[];
}

export interface Results {
  readonly prune: BucketsResult & { readonly candidates: readonly (Candidates | undefined)[] };
  readonly scan: NodeResult & TaskResult;
  readonly aggregate: BucketsResult & { readonly state: unknown };
}

export interface NodeResult {
  readonly counts: ScanCounts;
  readonly failures: readonly Verdict[];
  readonly termsHit: ReadonlySet<string>;
  readonly warnings: readonly string[];
}

export interface BucketsResult extends NodeResult {
  /** In the order of the task's buckets. */
  readonly verdicts: readonly Verdict[];
}
