/** Which keys and columns are likely to hold a record's own time, as against an expiry date or a size. */

import { timestampAt } from '../../time/shapes.js';
import type { Timestamp } from '../../time/timestamp.js';
import type { ByteRange } from '../source.js';
import { JsonKeys, type TimestampPlace, valueStarts } from './anchor.js';

const OWN_TIME =
  /^(?:time|timestamp|ts|t|rt|date|datetime|asctime|when|epoch|(?:event|log|realtime|unix|utc|iso)(?:time|timestamp|date|ts)?|time(?:timestamp)?(?:utc|local|iso8601|generated|created|ms|millis|unix(?:nano)?))$/;
const SOME_TIME = /time|date|epoch|created|(?:^|[^a-z])(?:ts|at)$|[a-z](?:At|Ts)$/;
const LATER_TIME = /expir|retry|deadline|until|next|due|birth|end|elapsed|monotonic|uptime/i;

/** 0 for a name that says "this record's time", 1 for one that names some time, 2 for any other. */
export function keyPenalty(key: string): number {
  if (OWN_TIME.test(key.toLowerCase().replace(/[^a-z0-9]/g, ''))) return 0;
  return (SOME_TIME.test(key) || SOME_TIME.test(key.toLowerCase())) && !LATER_TIME.test(key) ? 1 : 2;
}

const keys = new JsonKeys();

/** Finds the first top-level key that plainly names the record's time, and reads its value into `timestamp`. */
export function jsonTimeKey(timestamp: Timestamp, { bytes, start, end }: ByteRange): TimestampPlace | undefined {
  for (keys.begin(bytes, start, end); keys.advance(); ) {
    if (keys.depth !== 1) continue;
    const key = bytes.toString('utf8', keys.keyStart, keys.keyEnd);
    for (const at of keyPenalty(key) === 0 ? valueStarts(bytes, keys.valueStart, end) : []) {
      const match = timestampAt(timestamp, bytes, at, end);
      if (match) return { reading: match.format.text, anchor: { kind: 'json', key, depth: 1 } };
    }
  }
  return undefined;
}
