/**
 * Inflates slices, through `zlib-sync` where its addon could be built, and through `node:zlib` elsewhere.
 *
 * `zlib-sync` keeps one stream open for the life of the thread, which spares setting one up for each slice. That
 * works because a slice's data ends with a full flush, and the final block after it is never pushed. It checks
 * nothing, so the caller must have verified the slice's checksum.
 */

import { constants, inflateRawSync } from 'node:zlib';
import { requirePackage } from '../../base/package.js';
import { uninterrupted } from '../../base/threads/thread-gate.js';

/** Declared here, since the package and its types are absent where it could not be built. */
interface Inflate {
  readonly result: Buffer | null;
  readonly err: number;
  push(data: Buffer, flush: number): void;
}

/** Takes deflate data that ends at a flush, and the size that it inflates to. */
export type Inflater = (data: Buffer, rawBytes: number) => Buffer;

/** `zlib-sync` stops when its input is used up, even with output to come, so its buffer must exceed any slice. */
const ADDON_BUFFER_BYTES = 128 * 1024;

export const nodeInflater: Inflater = (data, rawBytes) =>
  inflateRawSync(data, {
    finishFlush: constants.Z_SYNC_FLUSH,
    chunkSize: rawBytes + 64,
    maxOutputLength: rawBytes + 1,
  });

/** Undefined if the addon is not installed or was not built. */
export function addonInflater(): Inflater | undefined {
  let addon: { Inflate: new (options: { windowBits: number; chunkSize: number }) => Inflate };
  try {
    addon = requirePackage('zlib-sync');
  } catch {
    return undefined;
  }
  let stream: Inflate | undefined;
  return (data, rawBytes) => {
    if (rawBytes >= ADDON_BUFFER_BYTES) return nodeInflater(data, rawBytes);
    stream ??= new addon.Inflate({ windowBits: -15, chunkSize: ADDON_BUFFER_BYTES });
    stream.push(data, constants.Z_SYNC_FLUSH);
    const { result } = stream;
    if (stream.err === 0 && result?.length === rawBytes) return result;
    // A stream that has failed would spoil the next slice too.
    stream = undefined;
    throw new RangeError('The slice does not inflate to its recorded size.');
  };
}

/** Loading the addon takes about as long as it saves on this many slices. */
const SLICES_BEFORE_ADDON = 8;

let slicesInflated = 0;
let chosen = nodeInflater;

export const inflate: Inflater = (data, rawBytes) => {
  if (slicesInflated++ === SLICES_BEFORE_ADDON) chosen = addonInflater() ?? nodeInflater;
  return uninterrupted(() => chosen(data, rawBytes));
};
