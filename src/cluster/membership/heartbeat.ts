/** Publishes this node's heartbeats, and works out from the membership which partitions the node should index. */

import { HEARTBEAT_MILLISECONDS } from '../limits.js';
import type { Connection } from '../nats/connection.js';
import { HEARTBEAT_SUBJECT, type Member, Membership, ROLL_CALL_MILLISECONDS, ROLL_CALL_SUBJECT } from './membership.js';

export class Heartbeat {
  readonly membership: Membership;
  private readonly timer = setInterval(() => this.send(), HEARTBEAT_MILLISECONDS).unref();
  private sentAt = Number.NEGATIVE_INFINITY;
  /** Until this time the membership may lack live nodes, because this node could not hear their heartbeats. */
  private incompleteUntil = 0;

  constructor(
    private readonly nats: Connection,
    private readonly partitions: number,
    public self: Member,
  ) {
    this.membership = new Membership(nats);
    nats.connection.subscribe(ROLL_CALL_SUBJECT, { callback: () => this.send() });
    nats.on('reconnect', () => this.callRoll());
    this.send();
  }

  update(changes: Partial<Member>): void {
    const before = JSON.stringify(this.self);
    this.self = { ...this.self, ...changes };
    if (JSON.stringify(this.self) !== before) this.send();
  }

  /** The partitions that are assigned to this node, except any that another node has not yet released. */
  assignedPartitions(): readonly number[] {
    const { self, nats } = this;
    if (!nats.isUp || this.wasStalled() || performance.now() < this.incompleteUntil) return self.partitions;
    const { members } = this.membership;
    const staying = members.filter(({ state }) => !state);
    const healthy = staying.filter(({ trouble }) => !trouble);
    const eligible = healthy.length > 0 ? healthy : staying;
    const held = new Set(members.flatMap(({ runId, partitions }) => (runId === self.runId ? [] : partitions)));
    return Array.from({ length: this.partitions }, (_, partition) => partition).filter(
      (partition) => eligible[partition % eligible.length]?.runId === self.runId && !held.has(partition),
    );
  }

  leave(): void {
    clearInterval(this.timer);
    this.update({ state: 'gone' });
  }

  private send(): void {
    const { nats, self } = this;
    if (this.wasStalled()) this.callRoll();
    this.sentAt = performance.now();
    this.membership.record(self);
    if (nats.isUp && !nats.connection.isClosed()) nats.connection.publish(HEARTBEAT_SUBJECT, JSON.stringify(self));
  }

  private wasStalled(): boolean {
    return performance.now() - this.sentAt > 2 * HEARTBEAT_MILLISECONDS;
  }

  /** Asks for every node's heartbeat. After NATS restarts, allow extra time for the other nodes to reconnect. */
  private callRoll(): void {
    this.incompleteUntil = performance.now() + (this.sentAt > 0 ? HEARTBEAT_MILLISECONDS : 0) + ROLL_CALL_MILLISECONDS;
    this.membership.rollCall();
  }
}
