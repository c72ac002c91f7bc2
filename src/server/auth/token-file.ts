/** The store's `tokens.json`: each token's name, rights and hash. The token itself is never stored. */

import { createHash, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import * as v from 'valibot';
import { LogidxError, reasonOf, refuseOption } from '../../base/errors.js';
import { readWholeFile, replaceFile, unlessMissing } from '../../base/file-system.js';
import { storeError } from '../../base/store-error.js';
import { isLookupName } from '../../lookups/lookups.js';
import type { StoreFolder } from '../../store/store-folder.js';
import type { Grant } from './grant.js';

export const TOKEN_FILE = 'tokens.json';
export const MAIN_TOKEN_NAME = 'main';

export interface StoredToken extends Grant {
  /** SHA-256, in hex. A token is 122 random bits, so a slow hash would add nothing. */
  readonly hash: string;
  readonly created: string;
}

const NAME = /^\w[\w.-]{0,63}$/;

const SCHEMA = v.object({
  tokens: v.array(
    v.object({
      name: v.string(),
      can: v.picklist(['ingest', 'search', 'all']),
      indexes: v.optional(v.array(v.string())),
      lookups: v.optional(v.array(v.string())),
      hash: v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/)),
      created: v.string(),
    }),
  ),
  /** The hashes of revoked tokens. Without them, one left in `LOGIDX_TOKEN` would come back as the main token. */
  revoked: v.optional(v.array(v.string()), []),
});

interface TokenFile {
  readonly tokens: StoredToken[];
  readonly revoked: string[];
}

export function hashOf(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

export function readTokens(store: StoreFolder): StoredToken[] {
  return readTokenFile(store).tokens;
}

export function isRevoked(store: StoreFolder, token: string): boolean {
  return readTokenFile(store).revoked.includes(hashOf(token));
}

function readTokenFile(store: StoreFolder): TokenFile {
  const path = join(store.path, TOKEN_FILE);
  let bytes: Buffer | undefined;
  try {
    bytes = unlessMissing(() => readWholeFile(store.files, path));
  } catch (cause) {
    throw new LogidxError('STORE_IO', {
      message: `Cannot read ${path}: ${reasonOf(cause)}.`,
      remedy: 'Run as the user who owns the store, and check that the file belongs to that user too.',
      cause,
    });
  }
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), SCHEMA), bytes?.toString() ?? '{"tokens":[]}');
  if (parsed.success) return parsed.output;
  throw new LogidxError('BAD_CONFIG', {
    message: `${path} is damaged, so none of its tokens can be used.`,
    remedy: 'Restore it, or delete it and add the tokens again with "logidx token add".',
  });
}

/** Returns the new token. It has the form of a GUID, which some of HEC's clients insist on. */
export async function addToken(store: StoreFolder, grant: Grant): Promise<string> {
  const { name, indexes = [], lookups = [] } = grant;
  if (!NAME.test(name))
    refuseOption(`"${name}" cannot be the name of a token.`, 'Use up to 64 letters, digits, ".", "-" and "_".');
  for (const index of indexes) store.index(index);
  for (const lookup of lookups) {
    if (!isLookupName(lookup) || /[*,]/.test(lookup))
      refuseOption(
        `"${lookup}" cannot be granted as a lookup.`,
        'Give --lookup once for each, by its whole name and with no path.',
      );
  }
  if (lookups.length > 0 && grant.can === 'ingest')
    refuseOption('A token that can only ingest has no use for lookups.', 'Leave out --lookup, or give --can search.');
  const token = randomUUID();
  await updateTokenFile(store, ({ tokens, revoked }) => {
    if (tokens.some((other) => other.name === name))
      refuseOption(`There is a token named "${name}" already.`, 'Give another name, or revoke that one first.');
    return { tokens: [...tokens, { ...grant, hash: hashOf(token), created: new Date().toISOString() }], revoked };
  });
  return token;
}

export async function revokeToken(store: StoreFolder, name: string): Promise<void> {
  store.mustExist();
  await updateTokenFile(store, ({ tokens, revoked }) => {
    const named = tokens.find((token) => token.name === name);
    if (!named) refuseOption(`There is no token named "${name}".`, '"logidx token list" shows their names.');
    return { tokens: tokens.filter((token) => token !== named), revoked: [...revoked, named.hash] };
  });
}

async function updateTokenFile(store: StoreFolder, update: (file: TokenFile) => TokenFile): Promise<void> {
  let release: (() => void) | undefined;
  try {
    await store.createIfMissing();
    release = await store.lock();
    await replaceFile(store.files, store.path, TOKEN_FILE, encode(update(readTokenFile(store))));
  } catch (error) {
    throw storeError(error, 'write', store.path);
  } finally {
    release?.();
  }
}

/** Merges two valid token files. A token that either has revoked stays revoked. If names clash, the first wins. */
export function mergeTokens(
  first: Buffer,
  second: Buffer,
): { readonly bytes: Buffer; readonly droppedNames: string[] } {
  const [a, b] = [first, second].map((bytes) => v.parse(SCHEMA, JSON.parse(bytes.toString())));
  const revoked = [...new Set([...a.revoked, ...b.revoked])];
  const valid = [...a.tokens, ...b.tokens].filter(({ hash }) => !revoked.includes(hash));
  const tokens = valid.filter((token) => token === valid.find(({ name }) => name === token.name));
  const dropped = valid.filter(({ hash }) => !tokens.some((kept) => kept.hash === hash));
  return { bytes: encode({ tokens, revoked }), droppedNames: dropped.map(({ name }) => name) };
}

function encode(file: TokenFile): Buffer {
  return Buffer.from(`${JSON.stringify(file, undefined, 2)}\n`);
}
