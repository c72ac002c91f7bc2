/** Calls a server with a token. `fetch` will not do: it gives up on a reply that is quiet for five minutes. */

import { request as http, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { request as https } from 'node:https';
import { LogidxError } from '../base/errors.js';

const CONNECT_MILLISECONDS = 15_000;

export interface Call {
  readonly body?: string | Uint8Array;
  readonly headers?: OutgoingHttpHeaders;
  readonly signal?: AbortSignal;
}

export class Client {
  /** With no slash at its end. */
  readonly url: string;
  private readonly token: string;

  /** The URL of the collector will do for that of its server. */
  constructor(given: string, token = process.env.LOGIDX_TOKEN?.trim()) {
    const text = given.includes('://') ? given : `http://${given}`;
    const url = URL.canParse(text) ? new URL(text) : undefined;
    if (!url || !/^https?:$/.test(url.protocol) || url.username !== '' || url.password !== '') {
      throw new LogidxError('BAD_OPTION', {
        message: 'That is not the URL of a server.',
        remedy: 'Give one such as http://localhost:8088, and put the token in LOGIDX_TOKEN.',
      });
    }
    this.url = url.origin + url.pathname.replace(/\/services\/collector.*|\/$/, '');
    if (!token || !/^[ -~]+$/.test(token)) {
      throw new LogidxError('BAD_OPTION', {
        message: token ? 'LOGIDX_TOKEN has characters that no token has.' : `There is no token for ${this.url}.`,
        remedy: 'Set LOGIDX_TOKEN to the one that "logidx serve" or "logidx token add" printed.',
      });
    }
    this.token = token;
  }

  /** A POST if it has a body. Resolves when the reply's headers have come. */
  call(path: string, { body, headers, signal }: Call): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      const options = {
        method: body === undefined ? 'GET' : 'POST',
        headers: { ...headers, authorization: `Splunk ${this.token}` },
        signal,
      };
      const request = (this.url.startsWith('https:') ? https : http)(this.url + path, options, resolve);
      const timer = setTimeout(
        () => request.socket?.connecting && request.destroy(new Error('no answer')),
        CONNECT_MILLISECONDS,
      );
      request.on('close', () => clearTimeout(timer));
      request.on('error', (error) => reject(signal?.aborted ? signal.reason : this.unreachable(error)));
      request.end(body);
    });
  }

  unreachable(error: unknown): LogidxError {
    const { code = '', message } = error as NodeJS.ErrnoException;
    const remedy = /CERT|SIGNATURE/.test(code)
      ? 'To trust its certificate, put the path of that file, or of its issuer, in NODE_EXTRA_CA_CERTS.'
      : 'Check that the server is running, and whether its URL starts with http or https.';
    const reason = code === 'EPROTO' ? 'it does not speak TLS' : message || code;
    return new LogidxError('STORE_IO', { message: `Cannot reach ${this.url}: ${reason}.`, remedy, cause: error });
  }

  refusedToken(): LogidxError {
    return new LogidxError('BAD_OPTION', {
      message: `${this.url} does not accept the token in LOGIDX_TOKEN.`,
      remedy: 'Check it, or make another on the server with "logidx token add".',
    });
  }
}
