/** Docker's json-file driver: `{"log":"text\n","stream":"stdout","time":"..."}`. A partial line lacks the `\n`. */

import { containerReader, type Unwrapped } from './parser.js';

const KEYS = ['log', 'stream', 'time', 'attrs'];
const MAX_ATTRIBUTE_LENGTH = 1024;

/** The `attrs` that Docker's log options add are short strings. */
function isAttribute(entry: [string, unknown]): entry is [string, string] {
  return entry.every((part) => typeof part === 'string' && part.length <= MAX_ATTRIBUTE_LENGTH);
}

function unwrap(line: string): Unwrapped | undefined {
  if (!line.startsWith('{')) return undefined;
  try {
    const record = JSON.parse(line);
    const { log, stream } = record;
    const attrs = record.attrs && Object.entries(record.attrs).filter(([, value]) => value !== '');
    // A record that a shipper has added to is left whole, since unwrapping it would lose what was added.
    const hasAdditions =
      (attrs && !attrs.every(isAttribute)) || !Object.keys(record).every((key) => KEYS.includes(key));
    if (typeof log !== 'string' || typeof stream !== 'string' || hasAdditions) return undefined;
    return { stream, text: Buffer.from(log), isWhole: log.endsWith('\n'), attrs };
  } catch {
    return undefined;
  }
}

export const dockerReader = containerReader(
  (line) => line.includes('"stream"') && unwrap(line) !== undefined,
  { kind: 'json', key: 'time', depth: 1 },
  (lines) => unwrap(lines.text()),
);
