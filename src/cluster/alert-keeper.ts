/** Gives a cluster's alerts to the node that holds their lease, and keeps their state in the commit log. */

import { type AlertKeeper, type AlertState, type AlertStates, writeStates } from '../alerts/state.js';
import type { StoreFolder } from '../store/store-folder.js';
import { CLUSTER } from './catalog/commit-log.js';
import type { Cluster } from './cluster.js';
import { HEARTBEAT_MILLISECONDS } from './limits.js';
import { Lease } from './membership/lease.js';

const ALERT = 'alert:';

export class ClusterKeeper implements AlertKeeper {
  private readonly lease: Lease;
  private claimedAt = Number.NEGATIVE_INFINITY;
  private isHeld = false;
  private copied = '[]';

  constructor(
    private readonly cluster: Cluster,
    private readonly store: StoreFolder,
    runId: string,
  ) {
    this.lease = new Lease(cluster.nats, 'alerts', runId);
  }

  /** While NATS is away no other node can take over, so the holder stays, and reports that its searches fail. */
  async claim(): Promise<boolean> {
    if (performance.now() - this.claimedAt < HEARTBEAT_MILLISECONDS || !this.cluster.nats.isUp) return this.isHeld;
    this.claimedAt = performance.now();
    this.isHeld = await this.lease.claim().catch(() => this.isHeld);
    await this.copyToStore();
    return this.isHeld;
  }

  async read(): Promise<AlertStates> {
    await this.cluster.log.catchUp();
    return this.states();
  }

  write(name: string, state: AlertState | undefined): Promise<void> {
    const { nats, log } = this.cluster;
    if (!nats.isUp) return Promise.reject(nats.failure(undefined));
    return log.write(() => ({ index: CLUSTER, checkpoints: [[ALERT + name, state ?? null]] }));
  }

  release(): void {
    this.isHeld = false;
  }

  private states(): AlertStates {
    const entries = [...this.cluster.log.catalog(CLUSTER).checkpoints].filter(([key]) => key.startsWith(ALERT));
    return new Map(entries.map(([key, state]) => [key.slice(ALERT.length), state as AlertState]));
  }

  /** So that `logidx alerts` works on any node. */
  private async copyToStore(): Promise<void> {
    const states = this.states();
    const text = JSON.stringify([...states]);
    if (text !== this.copied) await writeStates(this.store, states);
    this.copied = text;
  }
}
