/** The logs of containerd and CRI-O, as Kubernetes keeps them: `TIME stdout F text`, with P for a part of a line. */

import type { Lines } from '../lines.js';
import type { Unwrapped } from './parser.js';
import { type RuntimeLabels, runtimeReader } from './runtime-reader.js';

const PREFIX = /^(\d{4}-\d\d-\d\dT\S+) (?:(stdout)|stderr) (?:(F)|P)(?::\S+)?(?: |$)/;
const MAX_PREFIX_BYTES = 80;

function unwrap({ bytes, start: lineStart, end }: Lines, labels: RuntimeLabels): Unwrapped | undefined {
  const prefix = PREFIX.exec(bytes.toString('latin1', lineStart, Math.min(end, lineStart + MAX_PREFIX_BYTES)));
  if (!prefix) return undefined;
  const start = lineStart + prefix[0].length;
  const stream = prefix[2] ? 'stdout' : 'stderr';
  const isWhole = prefix[3] !== undefined;
  return {
    bytes,
    start,
    end,
    stream,
    messageAt: start,
    isWhole,
    time: prefix[1],
    timeAt: 0,
    labels: labels.of(stream),
  };
}

export const criReader = runtimeReader(
  [' stdout ', ' stderr '],
  (line) => PREFIX.test(line),
  { kind: 'column', number: 0 },
  unwrap,
);
