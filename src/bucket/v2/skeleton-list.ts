/** Parses a block's skeletons, whose bytes `kernel/skeletons.ts` describes. */

import { LruMap } from '../../base/lru-map.js';
import type { Hole, Skeleton } from '../../event/skeleton.js';
import { type BlockHead, contentOf } from './block-head.js';
import { END, ESCAPED, PIECE_BYTES, TIME_COLUMN } from './codes.js';
import { sampleTime } from './time-pattern.js';

/** The blocks of a source have much the same skeletons. Reusing the objects keeps what was proved of them. */
const known = new LruMap<Skeleton>(4096);

export function skeletonsOf({ skeletons, columns }: BlockHead): Skeleton[] {
  const bytes = contentOf(skeletons);
  const patterns = columns.map(({ type, extra }) => (type === TIME_COLUMN ? contentOf(extra) : undefined));
  const times = patterns
    .flatMap((pattern, column) => (pattern ? `${column} ${pattern.toString('latin1')}` : []))
    .join();
  const samples = patterns.map((pattern) => pattern && sampleTime(pattern));
  const list: Skeleton[] = [];
  for (let start = 0; start < bytes.length; ) {
    let last = start + 1;
    while (bytes[last + 2] !== END) last = endOf(bytes, last);
    const key = `${times} ${bytes.toString('latin1', start, endOf(bytes, last))}`;
    const skeleton = known.get(key) ?? parseSkeleton(bytes, start, samples);
    known.set(key, skeleton);
    list.push(skeleton);
    start = endOf(bytes, last);
  }
  return list;
}

/** The text of every skeleton between its holes. */
export function* literalsOf({ skeletons }: BlockHead): Generator<Buffer> {
  const bytes = contentOf(skeletons);
  // A skeleton's first piece comes after its grammar.
  for (let piece = 1; piece < bytes.length; piece = endOf(bytes, piece) + (bytes[piece + 2] === END ? 1 : 0))
    yield bytes.subarray(piece + PIECE_BYTES, endOf(bytes, piece));
}

function endOf(bytes: Buffer, piece: number): number {
  return piece + PIECE_BYTES + bytes[piece + 4] + (bytes[piece + 5] << 8);
}

function parseSkeleton(bytes: Buffer, start: number, samples: readonly (string | undefined)[]): Skeleton {
  const literalOf = (piece: number): string => bytes.toString('utf8', piece + PIECE_BYTES, endOf(bytes, piece));
  const holes: Hole[] = [];
  let piece = start + 1;
  for (; bytes[piece + 2] !== END; piece = endOf(bytes, piece)) {
    const column = bytes.readUInt16LE(piece);
    holes.push({
      before: literalOf(piece),
      role: bytes[piece + 2],
      column,
      sampleTime: samples[column],
    });
  }
  return { grammar: bytes[start] & ~ESCAPED, isEscaped: bytes[start] >= ESCAPED, holes, end: literalOf(piece) };
}
