/** Identifies the caller of a request. It checks the token file each time, so a revocation takes effect at once. */

import { timingSafeEqual } from 'node:crypto';
import { join } from 'node:path';
import { refuseOption } from '../../base/errors.js';
import { signatureOf } from '../../ingest/checkpoints/checkpoint.js';
import { statOrNothing } from '../../ingest/discover/walk.js';
import type { Scope } from '../../search/settings.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { errorText, HttpError } from '../http-error.js';
import { type Grant, isUnlimited, lookupsOf } from './grant.js';
import type { SessionKeys } from './session-keys.js';
import { hashOf, isRevoked, MAIN_TOKEN_NAME, readTokens, revokeToken, TOKEN_FILE } from './token-file.js';

const ENVIRONMENT_REFERENCE = 'LOGIDX_TOKEN';

export interface Caller extends Grant {
  readonly hash: string;
}

export function scopeOf(grant: Grant): Scope {
  return { indexes: grant.indexes, lookups: lookupsOf(grant), mayWrite: grant.can === 'all' };
}

/** The token in an `Authorization` header: `Splunk T`, `Bearer T`, or Basic with it as the password. */
export function secretIn(authorization: string): string | undefined {
  const [, scheme, secret] = /^(splunk|bearer|basic) +(\S.*)$/i.exec(authorization) ?? [];
  if (scheme?.toLowerCase() !== 'basic') return secret;
  const pair = Buffer.from(secret, 'base64').toString();
  return pair.slice(pair.indexOf(':') + 1);
}

export class Authenticator {
  /** Whether there was a main token when the server started. */
  readonly hasMainToken: boolean;
  private readonly fromEnvironment: Caller[];
  /** The hash of `LOGIDX_TOKEN`, if that token is unlimited and so replaces the printed one. */
  private readonly mainHash: string | undefined;
  private stored: Caller[] = [];
  private signature: string | undefined;
  private isUnreadable = false;

  constructor(
    private readonly store: StoreFolder,
    mainToken: string | undefined,
    private readonly sessions: SessionKeys,
    private readonly log: (message: string) => void,
  ) {
    if (mainToken && isRevoked(store, mainToken))
      refuseOption(
        'LOGIDX_TOKEN holds a token that was revoked, which must not become the main one.',
        'Unset it, or set it to a new secret.',
      );
    const stored = readTokens(store);
    const hash = mainToken && hashOf(mainToken);
    // If `LOGIDX_TOKEN` holds a stored token, that token keeps its limits and can still be revoked.
    const known = stored.find((token) => token.hash === hash);
    this.fromEnvironment = hash && !known ? [{ name: MAIN_TOKEN_NAME, can: 'all', hash }] : [];
    this.mainHash = hash && (!known || isUnlimited(known)) ? hash : undefined;
    this.hasMainToken = this.mainHash !== undefined || stored.some(({ name }) => name === MAIN_TOKEN_NAME);
  }

  /** Revokes the printed token if `LOGIDX_TOKEN` has replaced it, since it may be in a system log that many read. */
  async retirePrintedToken(): Promise<void> {
    if (!readTokens(this.store).some((token) => this.isReplaced(token))) return;
    try {
      await revokeToken(this.store, MAIN_TOKEN_NAME);
      this.log('LOGIDX_TOKEN is the main token, so the one that was printed earlier is revoked for good.');
    } catch (error) {
      this.log(`The main token that was printed earlier is refused, but cannot be revoked yet. ${errorText(error)}`);
    }
  }

  withToken(token: string): Caller | undefined {
    return this.identify(hashOf(token));
  }

  withTokenOrSession(secret: string): Caller | undefined {
    return this.identify(this.sessions.tokenHashIn(secret) ?? hashOf(secret));
  }

  /** Names the caller's token to another node. Nodes share the stored hashes, but `LOGIDX_TOKEN` may be guessable. */
  referenceTo(caller: Caller): string {
    return this.fromEnvironment.includes(caller) ? ENVIRONMENT_REFERENCE : caller.hash;
  }

  /** A reference proves nothing, so it must come from another node and never from a client. */
  withReference(reference: string): Caller | undefined {
    return reference === ENVIRONMENT_REFERENCE ? this.fromEnvironment[0] : this.identify(reference);
  }

  isStillValid({ hash }: Caller): boolean {
    return this.withHash(hash) !== undefined;
  }

  /** Returns a session key, which can be used instead of the caller's token until it expires. */
  logIn({ hash }: Caller): string {
    return this.sessions.issue(hash);
  }

  /** Answers 503 while the token file is unreadable. Told that its token is wrong, a sender might drop its events. */
  private identify(hash: string): Caller | undefined {
    const caller = this.withHash(hash);
    if (caller || !this.isUnreadable) return caller;
    throw new HttpError(503, 'The server cannot read its tokens, and its log says why.', 'Try again later.');
  }

  /** Compares every token in constant time, so that the timing reveals nothing about which one matched. */
  private withHash(hash: string): Caller | undefined {
    const wanted = Buffer.from(hash);
    return [...this.fromEnvironment, ...this.storedTokens()].filter((token) =>
      timingSafeEqual(Buffer.from(token.hash), wanted),
    )[0];
  }

  private isReplaced(token: Caller): boolean {
    const wasPrinted = token.name === MAIN_TOKEN_NAME && isUnlimited(token);
    return this.mainHash !== undefined && wasPrinted && token.hash !== this.mainHash;
  }

  private storedTokens(): Caller[] {
    const stats = statOrNothing(join(this.store.path, TOKEN_FILE));
    const signature = stats && signatureOf(stats);
    if (signature === this.signature && !this.isUnreadable) return this.stored;
    this.stored = [];
    try {
      const all = readTokens(this.store);
      // Another node of a cluster may print one at any time.
      this.stored = all.filter((token) => !this.isReplaced(token));
      if (this.stored.length < all.length)
        this.log(`The stored token "${MAIN_TOKEN_NAME}" is refused here, because LOGIDX_TOKEN is the main token.`);
      this.signature = signature;
      this.isUnreadable = false;
    } catch (error) {
      this.isUnreadable = true;
      this.log(errorText(error));
    }
    return this.stored;
  }
}
