/** An HTTP client that sends a token. It avoids `fetch`, which gives up on a reply that is quiet for five minutes. */

import { Agent, request as http, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { request as https, type RequestOptions } from 'node:https';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import { LogidxError, refuseOption } from '../base/errors.js';
import { printable } from '../base/text.js';

const CONNECT_MILLISECONDS = 15_000;
const IDLE_MILLISECONDS = 5000;
/** This machine's host names, as `URL` normalises them. The unspecified addresses also reach only this machine. */
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/;
const REDIRECTS = [301, 302, 303, 307, 308];
const TLS_ERROR_CODE = /CERT|SIGNATURE|^INVALID_(?:CA|PURPOSE)$|^ERR_SSL|^EPROTO$/;
const SPLUNK_STOCK_NAME = 'SplunkServerDefaultCert';

export interface CallOptions {
  readonly body?: string | Uint8Array;
  readonly headers?: OutgoingHttpHeaders;
  readonly signal?: AbortSignal;
}

/** Which certificates a forwarder trusts. Its server may be Splunk, with the stock certificate. */
export interface TlsTrust {
  /** The only certificates that are trusted, as PEM: authorities, or the server's own. */
  readonly ca?: string;
}

export class Client {
  /** The server's URL, without a trailing slash. */
  readonly url: string;
  /** The URL with `http` as its default scheme. It names a forwarder's state folder, so its form must not change. */
  readonly stateUrl: string;
  private readonly token: string;
  private readonly connection: RequestOptions;

  /** `given` is the URL of the server or of its collector. `trust` is absent for a command that has no `--tls-ca`. */
  constructor(
    given: string,
    private readonly trust?: TlsTrust,
  ) {
    const hasScheme = given.includes('://');
    const plain = serverUrl(hasScheme ? given : `http://${given}`);
    const isLocal = isLocalHost(new URL(plain).hostname);
    this.stateUrl = plain;
    // The token crosses a network in clear only if the URL asks for that.
    this.url = hasScheme || isLocal ? plain : serverUrl(`https://${given}`);

    const token = process.env.LOGIDX_TOKEN?.trim();
    if (!token || !/^[ -~]+$/.test(token))
      refuseOption(
        token ? 'LOGIDX_TOKEN has characters that no token has.' : `There is no token for ${this.url}.`,
        'Set LOGIDX_TOKEN to the one that "logidx serve" or "logidx token add" printed.',
      );
    this.token = token;

    if (this.isSecure) this.connection = trust ? tlsOptions(trust) : {};
    else if (trust?.ca !== undefined)
      refuseOption(`--tls-ca has no effect on ${this.url}, which is not encrypted.`, 'Start the URL with https://.');
    // Node's shared agent may be configured with a proxy, which would take the token to another machine.
    else this.connection = isLocal ? { agent: new Agent({ keepAlive: true, timeout: IDLE_MILLISECONDS }) } : {};
  }

  private get isSecure(): boolean {
    return this.url.startsWith('https:');
  }

  /** Sends a POST if there is a body, or else a GET. Resolves once the headers arrive. It never follows a redirect. */
  call(path: string, { body, headers, signal }: CallOptions): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      const options = {
        ...this.connection,
        method: body === undefined ? 'GET' : 'POST',
        headers: { ...headers, authorization: `Splunk ${this.token}` },
        signal,
      };
      const request = (this.isSecure ? https : http)(this.url + path, options, (reply) => {
        if (REDIRECTS.includes(reply.statusCode ?? 0)) reject(this.redirected(reply.destroy()));
        else resolve(reply);
      });
      const giveUp = (): unknown => request.socket?.connecting && request.destroy(new Error('no answer'));
      const timer = setTimeout(giveUp, CONNECT_MILLISECONDS);
      request.on('close', () => clearTimeout(timer));
      request.on('error', (error) => reject(signal?.aborted ? signal.reason : this.unreachable(error)));
      request.end(body);
    });
  }

  unreachable(error: unknown): LogidxError {
    const { code = '', message } = error as NodeJS.ErrnoException;
    const isPlain = /wrong version number|packet length too long/.test(message);
    const reason = isPlain ? 'it does not speak TLS' : printable(message.trim()).replace(/\.$/, '') || code;
    const remedy = isPlain
      ? 'Give the server a certificate, with --tls-cert and --tls-key if it is logidx. To send the token unencrypted, ' +
        `give the URL as ${this.url.replace('https', 'http')}.`
      : this.remedyFor(code);
    return new LogidxError('STORE_IO', { message: `Cannot reach ${this.url}: ${reason}.`, remedy, cause: error });
  }

  refusedToken(): LogidxError {
    return new LogidxError('BAD_OPTION', {
      message: `${this.url} does not accept the token in LOGIDX_TOKEN.`,
      remedy: 'Check it, or make another on the server with "logidx token add".',
    });
  }

  private remedyFor(code: string): string {
    if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') return 'Use a name that its certificate has.';
    if (/^CERT_(?:HAS_EXPIRED|NOT_YET_VALID)$/.test(code))
      return "Renew its certificate, or check this machine's clock.";
    if (!/CERT|SIGNATURE/.test(code))
      return 'Check that the server is running, and whether its URL starts with http:// or https://.';
    return this.trust
      ? 'To trust its certificate, give the path of that file, or of its issuer, to --tls-ca or in NODE_EXTRA_CA_CERTS.'
      : 'To trust its certificate, put the path of that file, or of its issuer, in NODE_EXTRA_CA_CERTS.';
  }

  private redirected({ headers }: IncomingMessage): LogidxError {
    return new LogidxError('BAD_OPTION', {
      message: `${this.url} redirects to ${printable(headers.location ?? 'another URL')}, and the token was not sent there.`,
      remedy: 'If that is the server, give its URL.',
    });
  }
}

export function isLocalHost(hostname: string): boolean {
  return LOOPBACK.test(hostname);
}

export function isTlsError({ cause }: LogidxError): boolean {
  return TLS_ERROR_CODE.test((cause as NodeJS.ErrnoException | undefined)?.code ?? '');
}

function serverUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username !== '' || url.password !== '')
    refuseOption(
      'That is not the URL of a server.',
      'Give one such as http://localhost:8088, and put the token in LOGIDX_TOKEN.',
    );
  return url.origin + url.pathname.replace(/\/services\/collector.*|\/$/, '');
}

function tlsOptions({ ca }: TlsTrust): RequestOptions {
  // Allowing a partial chain lets `ca` hold the server's own certificate, without its issuer.
  return { checkServerIdentity: checkHost, ...(ca !== undefined && { ca, allowPartialTrustChain: true }) };
}

/**
 * Accepts Splunk's stock certificate, which names no host, for any host. That is safe: Node calls this only after it
 * has verified the chain, and no public authority may issue such a certificate, so the user chose to trust it.
 */
function checkHost(host: string, certificate: PeerCertificate): Error | undefined {
  const isStock = certificate.subject?.CN === SPLUNK_STOCK_NAME && !certificate.subjectaltname;
  return isStock ? undefined : checkServerIdentity(host, certificate);
}
