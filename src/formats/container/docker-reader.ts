/** Docker's json-file driver: `{"log":"text\n","stream":"stdout","time":"..."}`. A partial line lacks the `\n`. */

import type { Unwrapped } from './parser.js';
import { RuntimeLabels, runtimeReader } from './runtime-reader.js';

const KEYS = ['log', 'stream', 'time', 'attrs'];
const MAX_ATTRIBUTE_LENGTH = 1024;

/** The `attrs` that Docker's log options add are short strings. */
function isAttribute(entry: [string, unknown]): entry is [string, string] {
  return entry.every((part) => typeof part === 'string' && part.length <= MAX_ATTRIBUTE_LENGTH);
}

function unwrap(line: string, known: RuntimeLabels): Unwrapped | undefined {
  if (!line.startsWith('{')) return undefined;
  try {
    const record = JSON.parse(line);
    const { log, stream, time } = record;
    const attrs = record.attrs && Object.entries(record.attrs).filter(([, value]) => value !== '');
    // A record that a shipper has added to is left whole, since unwrapping it would lose what was added.
    const hasAdditions =
      (attrs && !attrs.every(isAttribute)) || !Object.keys(record).every((key) => KEYS.includes(key));
    if (typeof log !== 'string' || typeof stream !== 'string' || hasAdditions) return undefined;
    const bytes = Buffer.from(log);
    const isWhole = log.endsWith('\n');
    const labels = known.of(stream, attrs);
    const written = typeof time === 'string' ? time : undefined;
    return { bytes, start: 0, end: bytes.length, stream, messageAt: 0, isWhole, time: written, timeAt: 0, labels };
  } catch {
    return undefined;
  }
}

const MARK = '"stream"';

export const dockerReader = runtimeReader(
  [MARK],
  (line) => line.includes(MARK) && unwrap(line, new RuntimeLabels()) !== undefined,
  { kind: 'json', key: 'time', depth: 1 },
  (lines, labels) => unwrap(lines.text(), labels),
);
