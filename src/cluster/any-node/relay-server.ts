/** Receives other nodes' questions, and gives each piece of an answer as it is requested. */

import type { Msg, Subscription } from '@nats-io/transport-node';
import type { Answerer } from '../../server/peers.js';
import type { Connection } from '../nats/connection.js';
import { headerOf, STATUS_HEADER } from '../nats/headers.js';
import { PendingAnswer } from './pending-answer.js';
import { pieceBytes, type Status, subjectOf, type Verb } from './relay-protocol.js';

/** An answer is dropped if its asker has been silent for this long. */
const ABANDON_MILLISECONDS = 15_000;

interface Exchange {
  readonly answer: PendingAnswer;
  readonly timer: NodeJS.Timeout;
}

export class RelayServer {
  private readonly exchanges = new Map<string, Exchange>();
  private readonly subscription: Subscription;

  constructor(
    private readonly nats: Connection,
    node: string,
    private readonly answerer: Answerer,
  ) {
    this.subscription = nats.connection.subscribe(subjectOf(node, '*', '*'), {
      // A reply can fail only with the connection, and the asker then gives up by itself.
      callback: (error, request) => void (error ?? this.take(request).catch(() => {})),
    });
  }

  close(): void {
    this.subscription.unsubscribe();
    for (const id of this.exchanges.keys()) this.drop(id);
  }

  private async take(request: Msg): Promise<void> {
    const [verb, id] = request.subject.split('.').slice(-2) as [Verb, string];
    const reply = (status: Status, piece?: Uint8Array): void =>
      void request.respond(piece, { headers: headerOf(STATUS_HEADER, status) });
    if (verb === 'drop') return this.drop(id);
    const hasQuestion = verb === 'put' || verb === 'run';
    const exchange = this.exchanges.get(id) ?? (hasQuestion ? this.open(id) : undefined);
    exchange?.timer.refresh();
    if (verb === 'keep') return;
    if (!exchange) return reply('unknown');
    const { answer } = exchange;
    if (hasQuestion) answer.question.push(request.data);
    if (verb === 'put') return reply('text');
    if (verb === 'run') void answer.produce(this.answerer);
    const [status, piece] = await answer.nextPiece();
    if (status === 'last') this.drop(id);
    reply(status, piece);
  }

  private open(id: string): Exchange {
    const timer = setTimeout(() => this.drop(id), ABANDON_MILLISECONDS);
    const exchange = { answer: new PendingAnswer(pieceBytes(this.nats)), timer };
    this.exchanges.set(id, exchange);
    return exchange;
  }

  private drop(id: string): void {
    const exchange = this.exchanges.get(id);
    this.exchanges.delete(id);
    clearTimeout(exchange?.timer);
    exchange?.answer.drop();
  }
}
