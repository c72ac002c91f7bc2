/** The logs of containerd and CRI-O, as Kubernetes keeps them: `TIME stdout F text`, with P for a part of a line. */

import type { Lines } from '../lines.js';
import { containerReader, type Unwrapped } from './parser.js';

const PREFIX = /^\d{4}-\d\d-\d\dT\S+ (stdout|stderr) ([FP])(?::\S+)?(?: |$)/;
const MAX_PREFIX_BYTES = 80;

function unwrap({ bytes, start, end }: Lines): Unwrapped | undefined {
  const prefix = PREFIX.exec(bytes.toString('latin1', start, Math.min(end, start + MAX_PREFIX_BYTES)));
  return prefix
    ? { stream: prefix[1], text: bytes.subarray(start + prefix[0].length, end), isWhole: prefix[2] === 'F' }
    : undefined;
}

export const criReader = containerReader((line) => PREFIX.test(line), { kind: 'column', number: 0 }, unwrap);
