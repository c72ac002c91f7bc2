/** How to reach NATS: the URLs of `--cluster`, and the variables that NATS's own command line reads. */

import { readFileSync } from 'node:fs';
import { unescape as unescapeUrl } from 'node:querystring';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import {
  type Authenticator,
  credsAuthenticator,
  type NodeConnectionOptions,
  nkeyAuthenticator,
  tokenAuthenticator,
  usernamePasswordAuthenticator,
} from '@nats-io/transport-node';
import { reasonOf, refuseOption } from '../../base/errors.js';
import { isLocalHost } from '../../client/http-client.js';

/** The URLs without any user, password or token, so that they can be stored and shown. */
export function publicAddress(cluster: string): string {
  return urlsIn(cluster)
    .map(({ protocol, host }) => `${protocol}//${host}`)
    .join(',');
}

export function connectionOptions(cluster: string, env = process.env): NodeConnectionOptions {
  const urls = urlsIn(cluster);
  const [ca, cert, key] = ['NATS_CA', 'NATS_CERT', 'NATS_KEY'].map((name) => fileNamedBy(name, env)?.toString());
  const needsTls = ca || cert || urls.some(({ protocol }) => protocol === 'tls:');
  const tls = { ca, cert, key, checkServerIdentity: (_: string, shown: PeerCertificate) => mismatchOf(shown, urls) };
  return {
    servers: urls.map(({ host }) => host),
    authenticator: authenticatorOf(urls[0], env),
    ...(needsTls && { tls }),
  };
}

/** Checks the certificate against the URLs. For an IP address, NATS's client would check it against "localhost". */
function mismatchOf(certificate: PeerCertificate, urls: readonly URL[]): Error | undefined {
  const mismatches = urls.map(({ hostname }) => checkServerIdentity(hostname.replace(/^\[|\]$/g, ''), certificate));
  return mismatches.includes(undefined) ? undefined : mismatches[0];
}

function urlsIn(cluster: string): URL[] {
  return cluster.split(',').map((part) => {
    const text = part.includes('://') ? part.trim() : withScheme(part.trim());
    if (/^(nats|tls):\/\/[^/?#]+\/?$/i.test(text) && URL.canParse(text)) return new URL(text);
    // The message does not quote the URL, because it may contain a password.
    return refuseOption(
      '--cluster is not a URL of the form nats://HOST:PORT or tls://HOST:PORT.',
      'Put commas between several. A password with punctuation is easiest in NATS_PASSWORD.',
    );
  });
}

/** Defaults to TLS for a remote host, so that credentials are sent in clear only if the URL asks for that. */
function withScheme(address: string): string {
  const asHttp = `http://${address}`;
  return `${URL.canParse(asHttp) && isLocalHost(new URL(asHttp).hostname) ? 'nats' : 'tls'}://${address}`;
}

function authenticatorOf(url: URL, env: NodeJS.ProcessEnv): Authenticator | undefined {
  const [creds, seed] = ['NATS_CREDS', 'NATS_NKEY'].map((name) => fileNamedBy(name, env));
  if (creds) return credsAuthenticator(creds);
  if (seed) return nkeyAuthenticator(Buffer.from(seed.toString().trim()));
  const user = unescapeUrl(url.username) || env.NATS_USER;
  const password = unescapeUrl(url.password) || env.NATS_PASSWORD;
  if (user && password) return usernamePasswordAuthenticator(user, password);
  // A user with no password is a token, by NATS's convention.
  const token = env.NATS_TOKEN || user;
  return token ? tokenAuthenticator(token) : undefined;
}

function fileNamedBy(variable: string, env: NodeJS.ProcessEnv): Buffer | undefined {
  const path = env[variable];
  try {
    return path ? readFileSync(path) : undefined;
  } catch (error) {
    refuseOption(
      `The file that ${variable} names cannot be read: ${reasonOf(error)}.`,
      `Set ${variable} to the path of a file, not to its content.`,
    );
  }
}
