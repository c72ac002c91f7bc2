/** The defaults for the events of one request, and the check of a token's right to write to an index. */

import { INDEX_NAME } from '../../config/index-name.js';
import { DEFAULT_INDEX } from '../../store/store-folder.js';
import type { Grant } from '../auth/grant.js';
import { peerName } from '../connections.js';

/** An event's own values override these. They are plain data, so that a parser thread can use them. */
export interface Defaults {
  readonly index: string;
  /** The indexes that the token may write to. Absent if it may write to any. */
  readonly allowedIndexes?: readonly string[];
  readonly host?: string;
  /** The sender's address, which is the host if nothing else names one. */
  readonly peer: string;
  readonly source: string;
  readonly sourcetype?: string;
  /** Microseconds since 1970. */
  readonly time?: number;
}

/** Completes the defaults that the request gives with those that follow from its token and address. */
export function defaultsFor(token: Grant, address: string | undefined, given: Partial<Defaults> = {}): Defaults {
  return {
    ...given,
    index: given.index?.toLowerCase() ?? token.indexes?.[0] ?? DEFAULT_INDEX,
    allowedIndexes: token.indexes,
    peer: peerName(address),
    source: given.source ?? `http:${token.name}`,
  };
}

/** Why the sender may not write to the index, or undefined if it may. Check every index that a request names. */
export function indexDenial(index: string, { allowedIndexes }: Defaults): string | undefined {
  if (!INDEX_NAME.test(index))
    return 'The name of an index is up to 80 letters, digits, "-" and "_", and starts with neither sign.';
  if (allowedIndexes?.includes(index) === false) return `This token may write only to ${allowedIndexes.join(', ')}.`;
  return undefined;
}
