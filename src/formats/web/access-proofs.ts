/** The fields of an access log's line that come from one of its columns. */

import type { Skeleton } from '../../event/skeleton.js';
import { ACCESS, QUOTED } from '../../event/skeleton-codes.js';
import { unescapeQuotes } from '../layer.js';
import { type Proof, unlessNamed } from '../proof.js';
import { REQUEST_FIELDS, requestOf } from './request.js';

/** By their holes. */
const NAMES = ['clientip', 'ident', 'user', 'req_time', 'request', 'status', 'bytes', 'referer', 'useragent', 'cookie'];
const REQUEST = NAMES.indexOf('request');

const asWritten = (value: string): string => value;

/** `gives` says whether the format can give a field that the line does not name. */
export function accessProofs({ grammar, holes }: Skeleton, name: string, gives: boolean): Proof[] {
  if (grammar !== ACCESS) return [];
  if (name === '_level') return [{ holes: [] }];
  // Any further text is a message, which may give whatever the line itself lacks.
  const isWhole =
    holes.length <= NAMES.length && holes.slice(NAMES.indexOf('referer')).every(({ role }) => role === QUOTED);
  const orNone = (value: string | undefined): string | null | undefined => value || (isWhole ? null : undefined);
  const part = REQUEST_FIELDS.get(name);
  if (part) return [{ hole: REQUEST, read: (value) => orNone(part(requestOf(unescapeQuotes(value)))) }];
  const hole = name === 'request' ? -1 : NAMES.indexOf(name);
  if (hole >= 0 && hole < NAMES.indexOf('referer')) return [{ hole, read: asWritten }];
  if (holes[hole]?.role === QUOTED) return [{ hole, read: (value) => orNone(unescapeQuotes(value)) }];
  if (!isWhole) return [];
  return name === 'level' ? [{ holes: [] }] : gives ? [] : unlessNamed(name);
}
