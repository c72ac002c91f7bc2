/** A node's peers, which it asks over NATS. */

import { randomUUID } from 'node:crypto';
import { StringDecoder } from 'node:string_decoder';
import { HttpError } from '../../server/http-error.js';
import { type Answerer, type OtherNodes, SilentPeer, type Write } from '../../server/peers.js';
import { HEARTBEAT_MILLISECONDS, LEASE_MILLISECONDS, REQUEST_MILLISECONDS } from '../limits.js';
import type { Membership } from '../membership/membership.js';
import type { Connection } from '../nats/connection.js';
import { STATUS_HEADER } from '../nats/headers.js';
import { type Outcome, pieceBytes, type Status, subjectOf, type Verb } from './relay-protocol.js';
import { RelayServer } from './relay-server.js';

export class Relay implements OtherNodes {
  private server: RelayServer | undefined;
  private reconnectedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly nats: Connection,
    private readonly membership: Membership,
    readonly self: string,
  ) {
    nats.on('reconnect', () => (this.reconnectedAt = performance.now()));
  }

  /** A node that is leaving has given up its jobs. */
  get others(): string[] {
    return this.membership.members.flatMap(({ runId, state }) => (runId === this.self || state ? [] : runId));
  }

  /** After NATS has been away, the other nodes need time to reconnect too. */
  get hearsAll(): boolean {
    return this.nats.isUp && performance.now() > this.reconnectedAt + LEASE_MILLISECONDS;
  }

  async ask(node: string, question: object, write: Write): Promise<unknown> {
    const id = randomUUID();
    const request = (verb: Verb, piece?: Uint8Array): Promise<[Status, Uint8Array]> =>
      this.request(node, verb, id, piece);
    // A slow client can keep this node from requesting the next piece for minutes.
    const timer = setInterval(() => this.tell(node, 'keep', id), HEARTBEAT_MILLISECONDS);
    const pieces: Uint8Array[] = [];
    try {
      const size = pieceBytes(this.nats);
      let rest = Buffer.from(JSON.stringify(question));
      for (; rest.length > size; rest = rest.subarray(size)) await request('put', rest.subarray(0, size));
      const decoder = new StringDecoder();
      for (let [status, piece] = await request('run', rest); ; [status, piece] = await request('next')) {
        if (status !== 'text') pieces.push(piece);
        else if (piece.length > 0) await write(decoder.write(piece));
        if (status === 'last') break;
      }
    } catch (error) {
      this.tell(node, 'drop', id);
      throw error;
    } finally {
      clearInterval(timer);
    }
    const { value, error }: Outcome = JSON.parse(Buffer.concat(pieces).toString());
    if (error) throw new HttpError(error.status, error.message, error.remedy);
    return value;
  }

  answerWith(answerer: Answerer): void {
    this.server = new RelayServer(this.nats, this.self, answerer);
  }

  close(): void {
    this.server?.close();
  }

  private async request(node: string, verb: Verb, id: string, piece?: Uint8Array): Promise<[Status, Uint8Array]> {
    const { nats } = this;
    const reply = await nats
      .ask(() => nats.connection.request(subjectOf(node, verb, id), piece, { timeout: REQUEST_MILLISECONDS }))
      .catch(() => undefined);
    const status = reply?.headers?.get(STATUS_HEADER) as Status | undefined;
    if (reply && status && status !== 'unknown') return [status, reply.data];
    throw new SilentPeer(this.hearsAll && !this.membership.members.some(({ runId }) => runId === node));
  }

  private tell(node: string, verb: Verb, id: string): void {
    const { isUp, connection } = this.nats;
    if (isUp && !connection.isClosed()) connection.publish(subjectOf(node, verb, id));
  }
}
