/** The interfaces of compression and archive formats. Each yields all that it can read before it throws. */

import type { OpenFile } from '../decode/source-bytes.js';
import type { Notice } from '../options.js';
import type { Input } from './input.js';
import type { Budget } from './limits.js';

export type PackingFormat = Compression | Archive;

export interface Compression {
  /** Recognises the format by its first bytes. It must check enough of them that plain text never matches. */
  matches(head: Buffer): boolean;
  decompress(input: Input, budget: Budget): AsyncGenerator<Buffer>;
}

export interface Archive {
  /** How many bytes each member counts as against the expansion limit, if the default does not suit the format. */
  readonly openingBytes?: number;
  matches(head: Buffer): boolean;
  /** `file` holds the same bytes as `input`, for a format that seeks. */
  members(input: Input, budget: Budget, file?: OpenFile): AsyncGenerator<Member | SkippedMember>;
}

export interface Member {
  readonly path: string;
  readonly modifiedMilliseconds: number;
  readonly chunks: AsyncIterable<Buffer>;
}

/** A member that is not read. It has a `notice` if the user might have expected it to be: a link, but not a folder. */
export interface SkippedMember {
  readonly path: string;
  readonly notice?: Omit<Notice, 'name'>;
}

export function startsWith(bytes: Buffer, magic: string, offset = 0): boolean {
  return bytes.toString('latin1', offset, offset + magic.length) === magic;
}

export function skippedKind(path: string, kind: string): SkippedMember {
  return { path, notice: { level: 'note', message: `Skipped: it is ${kind}, with no text of its own.` } };
}
