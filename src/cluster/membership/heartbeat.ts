/** A node's own place on the roster: its beats, and its share of the partitions. */

import { BEAT_MILLISECONDS } from '../limits.js';
import type { Connection } from '../nats/connection.js';
import { BEAT_SUBJECT, CALL_MILLISECONDS, CALL_SUBJECT, type Member, Membership } from './members.js';

export class Heartbeat {
  readonly roster: Membership;
  private readonly timer = setInterval(() => this.beat(), BEAT_MILLISECONDS).unref();
  private beatAt = Number.NEGATIVE_INFINITY;
  /** Until then the roster may lack nodes that live, because this one could not hear them. */
  private unsureUntil = 0;

  constructor(
    private readonly link: Connection,
    private readonly partitions: number,
    public self: Member,
  ) {
    this.roster = new Membership(link);
    link.connection.subscribe(CALL_SUBJECT, { callback: () => this.beat() });
    link.on('reconnect', () => this.askAround());
    this.beat();
  }

  tell(news: Partial<Member>): void {
    const before = JSON.stringify(this.self);
    this.self = { ...this.self, ...news };
    if (JSON.stringify(this.self) !== before) this.beat();
  }

  /** The partitions that fall to this node, less those that another is still finishing. */
  share(): readonly number[] {
    const { self, link } = this;
    if (!link.isUp || this.wasStalled() || performance.now() < this.unsureUntil) return self.partitions;
    const { members } = this.roster;
    const staying = members.filter(({ state }) => !state);
    const untroubled = staying.filter(({ trouble }) => !trouble);
    const able = untroubled.length > 0 ? untroubled : staying;
    const held = new Set(members.flatMap(({ runId, partitions }) => (runId === self.runId ? [] : partitions)));
    return Array.from({ length: this.partitions }, (_, partition) => partition).filter(
      (partition) => able[partition % able.length]?.runId === self.runId && !held.has(partition),
    );
  }

  leave(): void {
    clearInterval(this.timer);
    this.tell({ state: 'gone' });
  }

  private beat(): void {
    const { link, self } = this;
    if (this.wasStalled()) this.askAround();
    this.beatAt = performance.now();
    this.roster.note(self);
    if (link.isUp && !link.connection.isClosed()) link.connection.publish(BEAT_SUBJECT, JSON.stringify(self));
  }

  private wasStalled(): boolean {
    return performance.now() - this.beatAt > 2 * BEAT_MILLISECONDS;
  }

  /** After NATS restarts, the others may be a moment behind in coming back. */
  private askAround(): void {
    this.unsureUntil = performance.now() + (this.beatAt > 0 ? BEAT_MILLISECONDS : 0) + CALL_MILLISECONDS;
    this.roster.call();
  }
}
