/**
 * Finds a node for each task of one scan, and another if that one fails.
 *
 * Invariant: only one result of each task is used, however often it ran, so a retry neither loses nor doubles a match.
 */

import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { deserialize, serialize } from 'node:v8';
import type { ScanOptions } from '../../search/scan/scan.js';
import type { ScanRequest } from '../../search/scan/task.js';
import type { StoredBucket } from '../../store/catalog/snapshot.js';
import { rankedFor } from '../membership/membership.js';
import type { Connection } from '../nats/connection.js';
import { lookupDigestsOf } from './lookup-digests.js';
import type { ClusterView, RemoteTask, Results, TaskKind, Work } from './task.js';
import { sendTask } from './task-protocol.js';
import { TaskService } from './task-service.js';

/** After this many nodes have failed a task, the head runs it itself. */
const NODES_TRIED = 2;

export type Node = ClusterView['nodes'][number];

export class TaskDispatcher {
  /** The nodes that have answered every request so far. */
  private readonly nodes: Set<Node>;
  private readonly common: Omit<RemoteTask, 'kind' | 'work'>;
  private readonly stopping = new AbortController();
  private readonly signal: AbortSignal;
  private readonly own: TaskService;

  constructor(
    private readonly connect: () => Promise<Connection>,
    private readonly cluster: ClusterView,
    request: ScanRequest,
    { plan, signal }: Pick<ScanOptions, 'plan' | 'signal'>,
  ) {
    this.nodes = new Set(cluster.nodes);
    const { fields: _fields, ...planInput } = plan.input;
    // Other nodes may be in other zones, so "local" is resolved here.
    const { zoneName = 'local' } = request.settings;
    const zone = zoneName === 'local' ? Intl.DateTimeFormat().resolvedOptions().timeZone : zoneName;
    this.common = {
      scanId: randomUUID(),
      planInput,
      lookups: lookupDigestsOf(request),
      request: { ...request, settings: { ...request.settings, zoneName: zone } },
    };
    this.signal = AbortSignal.any(signal ? [signal, this.stopping.signal] : [this.stopping.signal]);
    setMaxListeners(0, this.signal);
    this.own = new TaskService(request.storePath, this.signal);
  }

  get threads(): number {
    return [...this.nodes].reduce((sum, { threads }) => sum + threads, 0);
  }

  /** Every head ranks them alike, so a bucket is nearly always read where it is cached. */
  nodesFor({ bucket }: StoredBucket): Node[] {
    return rankedFor(bucket.id, this.nodes);
  }

  /** `first` is the task's first bucket. */
  async run<Kind extends TaskKind>(kind: Kind, work: Work[Kind], first: StoredBucket): Promise<Results[Kind]> {
    const task: RemoteTask<Kind> = { ...this.common, kind, work };
    let partial: Results[Kind] | undefined;
    for (const node of this.nodesFor(first).slice(0, NODES_TRIED)) {
      const result = this.nodes.has(node) ? await this.send(node, task) : undefined;
      // A partial result is kept only as a last resort, since another node may be able to fetch the rest.
      if (result?.failures.length === 0) return result;
      partial ??= result;
    }
    return partial ?? this.own.run({ ...task, lookups: new Map() });
  }

  stop(): void {
    this.stopping.abort();
  }

  private async send<Kind extends TaskKind>(node: Node, task: RemoteTask<Kind>): Promise<Results[Kind] | undefined> {
    const commit = task.lookups.size > 0 ? this.cluster.commit : 0;
    const message = { runId: node.runId, id: randomUUID(), commit, task: serialize(task) };
    try {
      const result = await sendTask(await this.connect(), message, this.signal);
      return result && deserialize(result);
    } catch {
      this.signal.throwIfAborted();
      this.nodes.delete(node);
      return undefined;
    }
  }
}
