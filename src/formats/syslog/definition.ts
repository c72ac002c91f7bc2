/** Syslog. Its header names a process, may give a level, and wraps whatever line the process printed. */

import { extractorOf } from '../extractor.js';
import type { Format, Spelling } from '../format.js';
import { keysOf, type Level, SCALES } from '../level/names.js';
import { CAPTURED_PRIORITY, syslogHeaderLength, syslogLine } from './grammar.js';

/** A priority's number occurs in every clock too. Ignoring it in these source types lets the index prune by words. */
const notIn = ['json', 'logfmt', 'access_combined'];
const scale = SCALES.syslogPriority;
const spellings = (level: Level): Spelling[] => [{ anyOf: keysOf(scale, level), notIn }];

export const syslog: Format = {
  name: 'syslog',
  fallbackFields: extractorOf(['process', 'pid'], syslogLine),
  level: { atLineStart: CAPTURED_PRIORITY, scale, notIn, spellings },
  wrapperLength: syslogHeaderLength,
  splitHeader(text) {
    const line = syslogLine(text);
    return line && { labels: [line.process && `${line.process}:`], message: line.message };
  },
};
