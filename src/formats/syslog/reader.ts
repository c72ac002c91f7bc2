/** Reads a file of syslog messages. An event's host is the one that its header names. */

import { NO_LABELS } from '../../event/events.js';
import { HostLabels } from '../host-labels.js';
import type { FormatReader } from '../reader.js';
import { mostLines } from '../source.js';
import { TEXT_LAYOUT, TextParser } from '../text/reader.js';
import { detectionPattern } from './grammar.js';

const LINE = detectionPattern();

export const syslogReader: FormatReader = {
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
