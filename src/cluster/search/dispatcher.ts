/**
 * Finds a node for each task of one sweep, and another if that one fails.
 *
 * Invariant: a task has one answer, whole, however often it was run. So a retry neither loses nor doubles a match.
 */

import { hash, randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { deserialize, serialize } from 'node:v8';
import type { ScanOptions } from '../../search/scan/scan.js';
import type { ScanRequest } from '../../search/scan/scan-service.js';
import type { StoredBucket } from '../../store/catalog/snapshot.js';
import type { Connection } from '../nats/connection.js';
import { deliver } from './exchange.js';
import { lookupPrintsOf } from './lookup-digests.js';
import type { Answers, Briefing, RemoteTask, TaskKind, Tasks } from './task.js';
import { TaskService } from './task-service.js';

/** After these, the head does the task itself. */
const NODES_TRIED = 2;

export type Node = Briefing['nodes'][number];

export class Dispatcher {
  /** Those that have not fallen silent. */
  private readonly nodes: Set<Node>;
  private readonly common: Omit<RemoteTask, 'kind' | 'task'>;
  private readonly stopping = new AbortController();
  private readonly signal: AbortSignal;
  private readonly own: TaskService;

  constructor(
    private readonly link: () => Promise<Connection>,
    private readonly briefing: Briefing,
    order: ScanRequest,
    { plan, signal }: Pick<ScanOptions, 'plan' | 'signal'>,
  ) {
    this.nodes = new Set(briefing.nodes);
    const { fields: _fields, ...input } = plan.input;
    // The machine's zone must be the head's.
    const { zoneName = 'local' } = order.settings;
    const zone = zoneName === 'local' ? Intl.DateTimeFormat().resolvedOptions().timeZone : zoneName;
    this.common = {
      sweepId: randomUUID(),
      input,
      lookups: lookupPrintsOf(order),
      order: { ...order, settings: { ...order.settings, zoneName: zone } },
    };
    this.signal = AbortSignal.any(signal ? [signal, this.stopping.signal] : [this.stopping.signal]);
    setMaxListeners(0, this.signal);
    this.own = new TaskService(order.storePath, this.signal);
  }

  get threads(): number {
    return [...this.nodes].reduce((sum, { threads }) => sum + threads, 0);
  }

  /**
   * The nodes in the order in which a bucket prefers them. Every head works out the same, and a node that comes or
   * goes changes it for only its own share, so a bucket is nearly always read where it is cached.
   */
  nodesFor({ bucket }: StoredBucket): Node[] {
    const weighed = [...this.nodes].map((node) => ({ node, weight: hash('md5', node.name + bucket.id) }));
    return weighed.sort((a, b) => (a.weight < b.weight ? -1 : 1)).map(({ node }) => node);
  }

  /** `first` is the task's first bucket. */
  async run<Kind extends TaskKind>(kind: Kind, task: Tasks[Kind], first: StoredBucket): Promise<Answers[Kind]> {
    const errand: RemoteTask<Kind> = { ...this.common, kind, task };
    let partial: Answers[Kind] | undefined;
    for (const node of this.nodesFor(first).slice(0, NODES_TRIED)) {
      const answer = this.nodes.has(node) ? await this.send(node, errand) : undefined;
      // What one node cannot fetch, another may.
      if (answer?.losses.length === 0) return answer;
      partial ??= answer;
    }
    return partial ?? this.own.run({ ...errand, lookups: new Map() });
  }

  stop(): void {
    this.stopping.abort();
  }

  private async send<Kind extends TaskKind>(node: Node, errand: RemoteTask<Kind>): Promise<Answers[Kind] | undefined> {
    const commit = errand.lookups.size > 0 ? this.briefing.commit : 0;
    const delivery = { runId: node.runId, id: randomUUID(), commit, errand: serialize(errand) };
    try {
      const answer = await deliver(await this.link(), delivery, this.signal);
      return answer && deserialize(answer);
    } catch {
      this.signal.throwIfAborted();
      this.nodes.delete(node);
      return undefined;
    }
  }
}
