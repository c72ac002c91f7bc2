/** Which keys and columns are likely to hold a record's own time, as against an expiry date or a size. */

import { ZONE_IN_NAME } from './stated-zone.js';

/** These three match a name in lower case, with only its letters and digits. */
const OWN_TIME =
  /^(?:time|timestamp|ts|t|rt|date|datetime|asctime|when|clock|epoch|published|(?:event|firstpacket)second|zeit(?:stempel|punkt)?|uhrzeit|datum|fecha(?:y?hora)?|hora|heure|horodatage|dataora|datahora|tijd(?:stip)?|czas|(?:event|log|realtime|unix|utc|iso|dev|generated?)(?:time|timestamp|date|datetime|ts)?|(?:occurr?ed|logged)(?:at|on)?|time(?:stamp|timestamp)?(?:utc|local|iso|iso8601|generated|created|ms|millis|[mn]s|unix(?:nano)?))$/;
const SOME_TIME = /time|date|epoch|created|zeit|datum|fecha|^(?:start|started|begin)$/;
/** This is about the event too, but less plainly than `OWN_TIME`. */
const EVENT_TIME =
  /^(?:event|log(?!in|on|out|off)|activity|audit|action|operation|detect|stage|occur|record|message|msg)/;

/** These match a name's words in lower case, with spaces around each. */
const ENDS_AS_TIME = / (?:ts|at) $/;
const SECONDARY_TIME =
  /recei|ingest|observ|index|insert|collect|import|process(?:ed|ing)|deliver|upload|updat|modif|written| (?:last|first|prev|previous) /;
const LATER_TIME = /expir|retry|deadline|until|next|birth|elapsed|monotonic|uptime|timeout| (?:due|end|stop|finish)/;

const MAX_KNOWN_KEYS = 10_000;
const MAX_KEY_LENGTH = 100;
const penalties = new Map<string, number>();

/** 0 for a name that says "this record's time", less than 2 for one that names some time, and 2 for any other. */
export function keyPenalty(key: string): number {
  if (key.length > MAX_KEY_LENGTH) return 2;
  let penalty = penalties.get(key);
  if (penalty === undefined) {
    if (penalties.size >= MAX_KNOWN_KEYS) penalties.clear();
    penalty = judge(key);
    // The key is copied, because a slice would keep its whole record alive.
    penalties.set(Buffer.from(key).toString(), penalty);
  }
  return penalty;
}

function judge(key: string): number {
  const spaced = (key.replace(ZONE_IN_NAME, ' ').trim() || key).replace(/([a-z])([A-Z])/g, '$1 $2');
  const words = ` ${(spaced.toLowerCase().match(/[a-z0-9]+/g) ?? []).join(' ')} `;
  const name = words.replaceAll(' ', '');
  if (OWN_TIME.test(name)) return 0;
  if (LATER_TIME.test(words) || !(SOME_TIME.test(name) || ENDS_AS_TIME.test(words))) return 2;
  if (SECONDARY_TIME.test(words)) return 1.4;
  return EVENT_TIME.test(name) && !/start|creat/.test(name) ? 0.6 : 1;
}
