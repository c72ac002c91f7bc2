/**
 * A hash at every line end of recently read text, so that a copy of a source's start is recognised at any length, even
 * when the source is gone. Keeping hashes for all lines would take several percent of the sources' size.
 *
 * A page covers the line ends after the offset in its key, up to `to`. For each, `hashes` has the low 30 bits of the
 * source's running CRC-32, as 5 characters of base64url.
 */

import { crc32 } from 'node:zlib';
import { LINE_FEED } from '../../base/bytes.js';
import type { Prefix } from './fingerprint.js';

export interface LinePage {
  readonly version: 2;
  readonly id: string;
  readonly from: number;
  readonly to: number;
  readonly hashes: string;
}

export const LINES = 'lines:';
/** This many hashes take about 700 KB of the catalog, which every search reads. */
const MAX_LINES = 128 * 1024;
/** Pages are small, because a follower writes a source's last page again with each commit. */
const PAGE_LINES = 256;
/** What a page's key and offsets cost, in hashes. */
const PAGE_OVERHEAD = 24;
const HASH_LENGTH = 5;
const DIGITS = Buffer.from('ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_');

const keyOf = ({ id, from }: LinePage): string => `${LINES}${id}:${from}`;
const weightOf = ({ hashes }: LinePage): number => hashes.length / HASH_LENGTH + PAGE_OVERHEAD;

export class LineHashes {
  /** The pages by key, the oldest first. */
  private readonly pages = new Map<string, LinePage>();
  private readonly keysById = new Map<string, string[]>();
  private weight = 0;
  /** How many more lines this pass may hash. Any more would only evict hashes from the same pass. */
  private linesLeft = MAX_LINES;
  private readonly text = Buffer.alloc(PAGE_LINES * HASH_LENGTH);

  constructor(private readonly record: (key: string, value: object | null) => void) {}

  startPass(): void {
    this.linesLeft = MAX_LINES;
  }

  remember(page: LinePage): void {
    const key = keyOf(page);
    const old = this.pages.get(key);
    this.weight += weightOf(page) - (old ? weightOf(old) : 0);
    this.pages.set(key, page);
    if (!old && !this.keysById.get(page.id)?.push(key)) this.keysById.set(page.id, [key]);
  }

  /** Hashes the lines of `bytes`, which follow the prefix `before` in the source. */
  add(id: string, before: Prefix, bytes: Buffer): void {
    let { checksum } = before;
    for (let at = 0; at < bytes.length && this.linesLeft > PAGE_LINES + PAGE_OVERHEAD; ) {
      const from = before.length + at;
      const last = this.pages.get(this.keysById.get(id)?.at(-1) ?? '');
      const open = last?.to === from && last.hashes.length < this.text.length ? last : undefined;
      let used = this.text.write(open?.hashes ?? '', 'latin1');
      for (; at < bytes.length && used < this.text.length; this.linesLeft--) {
        const end = bytes.indexOf(LINE_FEED, at) + 1;
        if (end > 0) {
          checksum = crc32(bytes.subarray(at, end), checksum);
          used = writeHash(this.text, used, checksum);
        }
        at = end || bytes.length;
      }
      if (!open) this.linesLeft -= PAGE_OVERHEAD;
      const hashes = this.text.toString('latin1', 0, used);
      const page: LinePage = { version: 2, id, from: open?.from ?? from, to: before.length + at, hashes };
      this.remember(page);
      this.record(keyOf(page), page);
    }
    for (const page of this.pages.values()) {
      if (this.weight <= MAX_LINES) break;
      this.remove(page);
    }
  }

  /** Whether a source starts with these whole lines, or undefined if its hashes there were not kept. */
  starts(id: string, { length, checksum }: Prefix): boolean | undefined {
    const page = this.pagesOf(id).find(({ from, to }) => from < length && length <= to);
    if (!page) return undefined;
    const hash = this.text.toString('latin1', 0, writeHash(this.text, 0, checksum));
    for (let at = 0; at < page.hashes.length; at += HASH_LENGTH) if (page.hashes.startsWith(hash, at)) return true;
    return false;
  }

  drop(id: string): void {
    for (const page of this.pagesOf(id)) this.remove(page);
  }

  private pagesOf(id: string): LinePage[] {
    return (this.keysById.get(id) ?? []).map((key) => this.pages.get(key) as LinePage);
  }

  private remove(page: LinePage): void {
    const key = keyOf(page);
    const keys = this.keysById.get(page.id) as string[];
    keys.splice(keys.indexOf(key), 1);
    if (keys.length === 0) this.keysById.delete(page.id);
    this.pages.delete(key);
    this.weight -= weightOf(page);
    this.record(key, null);
  }
}

function writeHash(text: Buffer, at: number, checksum: number): number {
  for (let i = 0; i < HASH_LENGTH; i++) text[at + i] = DIGITS[(checksum >>> (6 * i)) & 63];
  return at + HASH_LENGTH;
}
