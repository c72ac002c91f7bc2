/** What several routes need of a request and its reply. */

import { once } from 'node:events';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { thisMachine } from '../events/computed-fields.js';
import { type Caller, may, secretIn } from './auth/gate.js';
import type { Right } from './auth/token-file.js';
import { STALL_MILLISECONDS } from './limits.js';
import { Refusal } from './refusal.js';
import type { Services } from './services.js';

export const JSON_TYPE = 'application/json; charset=utf-8';

export function queryOf({ url }: FastifyRequest): URLSearchParams {
  return new URLSearchParams(url.includes('?') ? url.slice(url.indexOf('?')) : '');
}

export function isLoopback(address: string): boolean {
  return /^(?:(?:::ffff:)?127\.[\d.]+|::1|localhost)$/.test(address);
}

/** The host of events that name none. */
export function peerName(address = ''): string {
  return address === '' || isLoopback(address) ? thisMachine() : address.replace(/^::ffff:/, '');
}

/** Throws unless the request has a token or session key, with the right if one is named. */
export function callerOf({ headers }: FastifyRequest, { gate }: Services, right?: Right): Caller {
  const secret = secretIn(headers.authorization ?? '');
  if (secret === undefined) throw new Refusal(401, 'Unauthorized');
  const caller = gate.withTokenOrSession(secret);
  if (!caller) throw new Refusal(401, 'call not properly authenticated');
  if (right && !may(caller, right))
    throw new Refusal(403, `This token may only ${caller.can}.`, `Use one that can ${right}.`);
  return caller;
}

/** Aborts if the client goes away before it has had the whole reply. */
export function whileConnected({ raw }: FastifyReply): AbortSignal {
  const controller = new AbortController();
  const abort = (): void => controller.abort(new Refusal(499, 'The client has gone.'));
  if (raw.destroyed) abort();
  raw.once('close', () => raw.writableFinished || abort());
  return controller.signal;
}

/** A reply that is written as it is made. Until the first write, an error can still be sent in its place. */
export class Outflow {
  readonly signal: AbortSignal;

  constructor(
    private readonly reply: FastifyReply,
    private readonly contentType: string,
  ) {
    this.signal = whileConnected(reply);
  }

  get hasBegun(): boolean {
    return this.reply.raw.headersSent;
  }

  /** Resolves when the client is ready for more. */
  async write(text: string): Promise<void> {
    const { raw } = this.begin();
    this.signal.throwIfAborted();
    if (text === '') return new Promise<void>(setImmediate);
    if (raw.write(text)) return;
    const timer = setTimeout(() => raw.destroy(), STALL_MILLISECONDS);
    await once(raw, 'drain', { signal: this.signal })
      .catch(() => {})
      .finally(() => clearTimeout(timer));
    this.signal.throwIfAborted();
  }

  end(text = ''): void {
    this.begin().raw.end(text);
  }

  /** Leaves the reply unfinished, which is how HTTP says that it is not whole. */
  breakOff(lastWords = ''): void {
    const { raw } = this.begin();
    raw.flushHeaders();
    raw.write(lastWords, () => raw.destroy());
    setTimeout(() => raw.destroy(), STALL_MILLISECONDS).unref();
  }

  private begin(): FastifyReply {
    const { reply } = this;
    if (!this.hasBegun) reply.hijack().raw.writeHead(200, { 'content-type': this.contentType });
    return reply;
  }
}
