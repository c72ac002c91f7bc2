/** The nodes that have been heard from lately. It only shares out work: a wrong roster costs time, never an event. */

import { compareText } from '../../base/text.js';
import { BEAT_MILLISECONDS, LEASE_MILLISECONDS } from '../limits.js';
import type { Connection } from '../nats/connection.js';

export const BEAT_SUBJECT = 'logidx.node.beat';
/** Each node answers it with a beat. */
export const CALL_SUBJECT = 'logidx.node.call';
/** How long the answers to a call are waited for. */
export const CALL_MILLISECONDS = BEAT_MILLISECONDS / 2;

/** What a node says of itself. */
export interface Member {
  /** New at each start. */
  readonly runId: string;
  /** Of its store, so that a node which restarts is given the buckets that it has cached. */
  readonly name: string;
  readonly host: string;
  readonly url?: string;
  readonly version: string;
  /** How many tasks it runs at once. */
  readonly threads: number;
  /** Those that it is indexing. */
  readonly partitions: readonly number[];
  readonly hasUpkeep?: boolean;
  /** Why it cannot index. */
  readonly trouble?: string;
  /** Whether it refuses events because the queue is full. */
  readonly isFull?: boolean;
  readonly state?: 'leaving' | 'gone';
}

export class Membership {
  private readonly heard = new Map<string, { readonly member: Member; readonly at: number }>();

  constructor(private readonly link: Connection) {
    link.connection.subscribe(BEAT_SUBJECT, { callback: (error, beat) => void (error ?? this.note(beat.json())) });
  }

  /** In an order that all nodes agree on. */
  get members(): Member[] {
    for (const [runId, { at }] of this.heard) if (at < performance.now() - LEASE_MILLISECONDS) this.heard.delete(runId);
    const members = [...this.heard.values()].map(({ member }) => member);
    return members.sort((a, b) => compareText(a.name + a.runId, b.name + b.runId));
  }

  call(): void {
    this.link.connection.publish(CALL_SUBJECT);
  }

  note(member: Member): void {
    if (member.state === 'gone') this.heard.delete(member.runId);
    else this.heard.set(member.runId, { member, at: performance.now() });
  }
}
