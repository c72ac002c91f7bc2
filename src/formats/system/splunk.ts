/**
 * Splunk's audit trail. Its values have spaces and no quotes, so each ends at the next key.
 *
 *   Audit:[timestamp=03-14-2026 09:26:53.589, user=ann, action=login attempt, info=failed src=192.0.2.1][n/a]
 */

import { unescapeQuotes } from '../layer.js';
import { declare } from './declaration.js';

const OPENING = String.raw`Audit:\[(?=\w+=)`;
const KEY = String.raw`(?<=^|[, ])(\w+)=`;
const END = String.raw`(?=[, ] ?\w+=|\](?:\[[^[\]]*\])?$|$)`;

export const splunkAudit = declare({
  name: 'splunk_audit',
  opening: { letter: OPENING },
  fields: 'user action',
  grammar() {
    const pair = new RegExp(String.raw`${KEY}(?:"([^"\\]*(?:\\.[^"\\]*)*)"|'(.*?)(?:'${END}|$)|(.*?)${END})`, 'gs');
    return {
      header: OPENING,
      pairs(body, sink) {
        for (const [, key, quoted, search, bare] of body.matchAll(pair))
          sink(key, (search ?? bare ?? unescapeQuotes(quoted)).trim());
      },
    };
  },
});
