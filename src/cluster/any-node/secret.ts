/** The secret with which any node can check a session key or an ack id that another has issued. */

import { createHmac, randomBytes } from 'node:crypto';
import { SECRET_BYTES } from '../../server/auth/session-keys.js';
import { CLUSTER, type CommitLog } from '../catalog/commit-log.js';
import { NatsFull } from '../nats/connection.js';

const SECRET = 'secret';

export interface Secrets {
  readonly sessions: Buffer;
  readonly acks: Buffer;
}

/** The first node to find no secret makes it. */
export async function sharedSecrets(log: CommitLog, warn: (message: string) => void): Promise<Secrets> {
  const fresh = { hex: randomBytes(SECRET_BYTES).toString('hex') };
  try {
    await log.write(() => (log.value(SECRET) ? undefined : { index: CLUSTER, checkpoints: [[SECRET, fresh]] }));
  } catch (error) {
    // The node must start anyway, since it is the nodes that make room.
    if (!(error instanceof NatsFull)) throw error;
    warn("NATS is full, so this node's sessions and ack ids work only here. Restart it once NATS has room.");
  }
  const { hex } = log.value<typeof fresh>(SECRET) ?? fresh;
  const keyFor = (use: string): Buffer => createHmac('sha256', hex).update(use).digest();
  return { sessions: keyFor('sessions'), acks: keyFor('acks') };
}
