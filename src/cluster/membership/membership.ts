/** The nodes whose heartbeats have been heard lately. It only divides work, so a wrong list never loses an event. */

import { hash } from 'node:crypto';
import { compareText } from '../../base/text.js';
import { HEARTBEAT_MILLISECONDS, LEASE_MILLISECONDS } from '../limits.js';
import type { Connection } from '../nats/connection.js';

export const HEARTBEAT_SUBJECT = 'logidx.node.beat';
/** Every node answers a message on this subject with a heartbeat. */
export const ROLL_CALL_SUBJECT = 'logidx.node.call';
/** How long to wait for the answers to a roll call. */
export const ROLL_CALL_MILLISECONDS = HEARTBEAT_MILLISECONDS / 2;

/** The content of a heartbeat. It crosses NATS as JSON, so its keys must keep their spelling. */
export interface Member {
  /** A random id that changes each time the node starts. */
  readonly runId: string;
  /** Kept in the node's store, so that after a restart the node is given the buckets that it has cached. */
  readonly name: string;
  readonly host: string;
  readonly url?: string;
  readonly version: string;
  /** How many search tasks the node runs at once. */
  readonly threads: number;
  /** The partitions that the node is indexing. */
  readonly partitions: readonly number[];
  /** Whether the node holds the maintenance lease. */
  readonly hasUpkeep?: boolean;
  /** The last deletion whose text the node has dropped from its cache and its jobs. */
  readonly deletion?: string;
  /** The error that stops the node from indexing, if any. */
  readonly trouble?: string;
  /** Whether the node refuses events because the queue is full. */
  readonly isFull?: boolean;
  readonly state?: 'leaving' | 'gone';
}

/** A node that cannot index could not merge either. */
export const canMaintain = ({ state, trouble }: Member): boolean => !state && !trouble;

/**
 * Ranks nodes for a bucket by rendezvous hashing. Every node gets the same ranking, and one that joins or leaves moves
 * only its own share.
 */
export function rankedFor<Node extends Pick<Member, 'name'>>(bucketId: string, nodes: Iterable<Node>): Node[] {
  const weighed = Array.from(nodes, (node) => ({ node, weight: hash('md5', node.name + bucketId) }));
  return weighed.sort((a, b) => (a.weight < b.weight ? -1 : 1)).map(({ node }) => node);
}

export class Membership {
  private readonly heard = new Map<string, { readonly member: Member; readonly at: number }>();

  constructor(private readonly nats: Connection) {
    nats.connection.subscribe(HEARTBEAT_SUBJECT, {
      callback: (error, message) => void (error ?? this.record(message.json())),
    });
  }

  /** The live nodes, in an order that every node agrees on. */
  get members(): Member[] {
    for (const [runId, { at }] of this.heard) if (at < performance.now() - LEASE_MILLISECONDS) this.heard.delete(runId);
    const members = [...this.heard.values()].map(({ member }) => member);
    return members.sort((a, b) => compareText(a.name + a.runId, b.name + b.runId));
  }

  rollCall(): void {
    this.nats.connection.publish(ROLL_CALL_SUBJECT);
  }

  record(member: Member): void {
    if (member.state === 'gone') this.heard.delete(member.runId);
    else this.heard.set(member.runId, { member, at: performance.now() });
  }
}
