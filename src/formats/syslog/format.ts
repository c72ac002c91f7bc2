/** Syslog, as RFC 3164 and RFC 5424 write it and as rsyslog stores it. An event's host is the one that it names. */

import { type Format, mostLines, NO_LABELS } from '../format.js';
import { HostLabels } from '../host-labels.js';
import { TEXT_LAYOUT, TextParser } from '../text/format.js';

const OLD_TIME = String.raw`[A-Za-z]{3} [ \d]?\d \d\d:\d\d:\d\d(?:\.\d+)?`;
/** With a comma before its fraction it is from dmesg or log4j, which name no host. */
const ISO_TIME = String.raw`\d{4}-\d\d-\d\dT[^\s,]+`;
const LEVEL =
  'trace|trc|verbose|debug|dbg|inf|info|information|notice|warn|warning|wrn|err|error|severe|crit|critical|fatal';
/** "2026-03-14T09:26:53Z INFO worker: started" has the same form, with a level where the host would be. */
const HOST = String.raw`(?!(?:${LEVEL}) )\w[\w.:-]*`;
const LINE = new RegExp(
  String.raw`^(?:<\d{1,3}>(?:1 \S+|${OLD_TIME}|${ISO_TIME}) \S+ |(?:${OLD_TIME}|${ISO_TIME}) ${HOST} [^\s=:]+: )`,
  'i',
);

export const syslog: Format = {
  name: 'syslog',
  recognise: (sample) => (mostLines(sample, (text) => LINE.test(text)) ? TEXT_LAYOUT : undefined),
  parser(state, clock, context) {
    const hosts = new HostLabels();
    return new TextParser(state, clock, context, {
      // RFC 5424 lets a message have a dash for its time.
      opens: ({ bytes, start }, hasTimestamp) =>
        hasTimestamp || (bytes[start] === 0x3c && /^<\d+>/.test(bytes.toString('latin1', start, start + 5))),
      labelsOf({ bytes, end }, hasTimestamp) {
        const start = clock.timestamp.at + 1;
        let after = start;
        while (after < end && bytes[after] !== 0x20) after++;
        return (hasTimestamp && after < end && hosts.of(bytes, start, after)) || NO_LABELS;
      },
    });
  },
};
