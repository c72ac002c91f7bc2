/** What the routes share: reading a request's query and caller, and streaming a reply. */

import { once } from 'node:events';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { type Caller, secretIn } from './auth/authenticator.js';
import { may, type Right } from './auth/grant.js';
import { HttpError } from './http-error.js';
import { STALL_MILLISECONDS } from './limits.js';
import type { DeletionWatch } from './searching/deletion-watch.js';
import type { Services } from './services.js';

export const JSON_TYPE = 'application/json; charset=utf-8';
/** nginx's status for a client that has disconnected. It appears in metrics, and is never sent. */
export const CLIENT_GONE = 499;
const RECHECK_MILLISECONDS = 1000;

export function queryOf({ url }: FastifyRequest): URLSearchParams {
  return new URLSearchParams(url.includes('?') ? url.slice(url.indexOf('?')) : '');
}

/** Authenticates the request by its token or session key. Throws unless the caller has `right`, if that is given. */
export function callerOf({ headers }: FastifyRequest, { authenticator }: Services, right?: Right): Caller {
  const secret = secretIn(headers.authorization ?? '');
  if (secret === undefined) throw new HttpError(401, 'Unauthorized');
  const caller = authenticator.withTokenOrSession(secret);
  if (!caller) throw new HttpError(401, 'call not properly authenticated');
  if (right && !may(caller, right))
    throw new HttpError(403, `This token may only ${caller.can}.`, `Use one that can ${right}.`);
  return caller;
}

/** A reply that is streamed as it is produced. Until the first write, an error reply can still be sent instead. */
export class StreamedReply {
  private readonly controller = new AbortController();
  /** Aborts if the client disconnects before the reply is complete, or if its token is revoked. */
  readonly signal: AbortSignal = this.controller.signal;
  private deletions: DeletionWatch | undefined;

  constructor(
    private readonly reply: FastifyReply,
    private readonly contentType: string,
    isAllowed: () => boolean,
  ) {
    const { raw } = reply;
    const gone = (): HttpError => new HttpError(CLIENT_GONE, 'The client has gone.');
    if (raw.destroyed) throw gone();
    const revoked = (): HttpError => new HttpError(401, 'The token has been revoked.', 'Ask for another.');
    const timer = setInterval(() => isAllowed() || this.abort(revoked()), RECHECK_MILLISECONDS).unref();
    raw.once('close', () => {
      clearInterval(timer);
      if (!raw.writableFinished) this.abort(gone());
    });
  }

  /** Makes the reply abort when events are deleted, because the results still to be written may contain them. */
  abortOnDeletion(deletions: DeletionWatch): this {
    const deleted = deletions.next();
    const abort = (): void => this.abort(deleted.reason);
    deleted.addEventListener('abort', abort);
    this.reply.raw.once('close', () => deleted.removeEventListener('abort', abort));
    this.deletions = deletions;
    return this;
  }

  abort(reason: HttpError): void {
    this.controller.abort(reason);
  }

  get hasBegun(): boolean {
    return this.reply.raw.headersSent;
  }

  /** Resolves when the client is ready for more. */
  async write(text: string): Promise<void> {
    const { raw } = this.reply;
    this.deletions?.check();
    this.signal.throwIfAborted();
    if (text !== '') {
      if (this.begin().raw.write(text)) return;
      const timer = setTimeout(() => raw.destroy(), STALL_MILLISECONDS);
      await once(raw, 'drain', { signal: this.signal })
        .catch(() => {})
        .finally(() => clearTimeout(timer));
    }
    // Yield to the event loop. A fast client drains the socket at once, and would starve every other request.
    await new Promise(setImmediate);
    this.signal.throwIfAborted();
  }

  end(text = ''): void {
    this.begin().raw.setTimeout(STALL_MILLISECONDS).end(text);
  }

  /** Closes the connection without finishing the reply, which is how HTTP signals that a reply is incomplete. */
  cutOff(lastText = ''): void {
    const { raw } = this.begin();
    raw.flushHeaders();
    const { socket } = raw;
    // In HTTP/1.0, which nginx uses for proxying by default, a plain close would mean that the reply is complete.
    const needsReset = !raw.chunkedEncoding && socket !== null && !('encrypted' in socket);
    raw.setTimeout(STALL_MILLISECONDS).write(lastText, () => (needsReset ? socket.resetAndDestroy() : raw.destroy()));
  }

  private begin(): FastifyReply {
    const { reply } = this;
    if (!this.hasBegun) reply.hijack().raw.writeHead(200, { 'content-type': this.contentType });
    return reply;
  }
}
