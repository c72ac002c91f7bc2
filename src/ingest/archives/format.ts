/** What each kind of compression and of archive provides. Either throws `Damage` after all that it could read. */

import type { OpenFile } from '../decode/log-bytes.js';
import type { Notice } from '../options.js';
import type { Input } from './input.js';
import type { Budget } from './limits.js';

export type Format = Compression | Archive;

export interface Compression {
  /** By the first bytes alone, and enough of them that no text passes. */
  matches(head: Buffer): boolean;
  decompress(input: Input, budget: Budget): AsyncGenerator<Buffer>;
}

export interface Archive {
  /** What opening a member counts as against the limit of expansion, if not the usual. */
  readonly openingBytes?: number;
  matches(head: Buffer): boolean;
  /** `file` holds the same bytes as `input`, for a format that seeks. */
  members(input: Input, budget: Budget, file?: OpenFile): AsyncGenerator<Member | Unread>;
}

export interface Member {
  readonly path: string;
  readonly modifiedMilliseconds: number;
  readonly chunks: AsyncIterable<Buffer>;
}

/** A member with nothing to read: a folder, or with a `notice`, something that a person might have expected. */
export interface Unread {
  readonly path: string;
  readonly notice?: Omit<Notice, 'name'>;
}

export function startsWith(bytes: Buffer, magic: string, offset = 0): boolean {
  return bytes.toString('latin1', offset, offset + magic.length) === magic;
}

export function skippedKind(path: string, kind: string): Unread {
  return { path, notice: { level: 'note', message: `Skipped: it is ${kind}, with no text of its own.` } };
}
