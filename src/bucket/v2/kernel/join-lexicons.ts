/** Merges the sorted lexicons of several buckets into one. Each part's units follow those of the part before. */

import { Region } from '../../../base/kernel/region';
import { sharedBytes } from '../../../terms/kernel/ascii';
import { LONG_SHARED, LONG_SUFFIX } from '../../common/layout';
import { addDirectoryRow, postings, previousKey, startEntry, varint, writePosted, writeSingle } from './entries';

/** The address after the last varint that was read. */
let after: usize = 0;

function varintAt(start: usize): u32 {
  let value: u32 = 0;
  after = start;
  for (let shift: u32 = 0, byte: u32 = 0x80; byte >= 0x80; shift += 7) {
    byte = load<u8>(after++);
    value |= (byte & 0x7f) << shift;
  }
  return value;
}

/** Steps through the entries of one part. */
@final
class Cursor {
  key: Region = new Region();
  isOnTerm: bool = false;
  /** Whether the term is the one that is being written. */
  isLeast: bool = false;
  count: u32 = 0;
  /** The term's postings. If they take no bytes, it is single, and in `unit`. */
  postingsAt: usize = 0;
  bytes: u32 = 0;
  unit: u32 = 0;

  constructor(
    public next: usize,
    public end: usize,
    public firstUnit: u32,
  ) {}

  advance(): void {
    this.postingsAt += this.bytes;
    this.bytes = 0;
    this.count = 1;
    this.isOnTerm = this.next < this.end;
    if (!this.isOnTerm) return;
    const first = load<u32>(this.next);
    if (first & 1) {
      this.unit = (first >> 6) & 0x3ffff;
      this.next = this.takeSuffix(this.next + 3, ((first >> 1) & 3) + 1, ((first >> 3) & 7) + 1);
      return;
    }
    after = this.next + 1;
    const shared = ((first >> 1) & 7) === LONG_SHARED ? varintAt(after) : (first >> 1) & 7;
    const rest = ((first >> 4) & 15) === LONG_SUFFIX ? varintAt(after) : (first >> 4) & 15;
    const sizes = varintAt(this.takeSuffix(after, shared, rest));
    if (sizes & 1) {
      this.unit = sizes >> 1;
    } else {
      this.bytes = sizes >> 3;
      this.count = (sizes & 6) === 0 ? varintAt(after) : ((sizes & 6) >> 1) + 1;
    }
    this.next = after;
  }

  private takeSuffix(from: usize, shared: usize, size: usize): usize {
    this.key.size = shared;
    const to = this.key.add(size);
    for (let i: usize = 0; i < size; i += 16) v128.store(to + i, v128.load(from + i));
    return from + size;
  }
}

const cursors: Cursor[] = [];
/** Two copies of keys. They alternate, so that the previous key is still there for prefix compression. */
const keys: StaticArray<Region> = [new Region(), new Region()];

/** Returns the address at which the caller writes the part's entries, and then its postings. */
export function addLexicon(entriesBytes: usize, postingsBytes: usize, firstUnit: u32): usize {
  const start = heap.alloc(entriesBytes + postingsBytes + 32);
  const cursor = new Cursor(start, start + entriesBytes, firstUnit);
  cursor.postingsAt = cursor.end;
  cursors.push(cursor);
  return start;
}

export function startTerms(): void {
  for (let i = 0; i < cursors.length; i++) cursors[i].advance();
}

/** Writes up to `count` more terms, and returns whether any may be left. Short calls let V8 swap in optimised code. */
export function joinTerms(count: u32): bool {
  for (let written: u32 = 0; written < count; written++) {
    const first = markLeast();
    if (first < 0) {
      addDirectoryRow();
      return false;
    }
    writeTerm(first);
  }
  return true;
}

/** Returns the first cursor that has the least key, or -1. The later ones that have it too get `isLeast`. */
function markLeast(): i32 {
  let first = -1;
  for (let i = 0; i < cursors.length; i++) {
    const cursor = cursors[i];
    const order = !cursor.isOnTerm ? 1 : first < 0 ? -1 : compare(cursor.key, cursors[first].key);
    cursor.isLeast = order <= 0;
    if (order < 0) first = i;
  }
  return first;
}

function compare(a: Region, b: Region): i32 {
  const most = min(a.size, b.size) as u32;
  const same = sharedBytes(a.start, b.start, most);
  if (same >= most) return (a.size as i32) - (b.size as i32);
  return (load<u8>(a.start + same) as i32) - (load<u8>(b.start + same) as i32);
}

function writeTerm(first: i32): void {
  const least = cursors[first];
  const length = least.key.size as u32;
  const key = keys[keys[0].start === previousKey ? 1 : 0].clear(length);
  memory.copy(key, least.key.start, length);
  const shared = startEntry(key, length);
  const before = postings.size;
  const mayBeSingle = least.bytes === 0;
  const unit = least.firstUnit + least.unit;
  let count: u32 = 0;
  let parts = 0;
  for (let i = first, expected: u32 = 0; i < cursors.length; i++) {
    const cursor = cursors[i];
    if (!cursor.isLeast) continue;
    expected = copyPostings(cursor, expected);
    count += cursor.count;
    parts++;
    cursor.advance();
  }
  if (mayBeSingle && parts === 1) {
    postings.size = before;
    writeSingle(key, shared, length - shared, unit);
  } else {
    writePosted(key, shared, length - shared, count, (postings.size - before) as u32);
  }
}

/** `expected` is the unit after that of the term's last posting. Returns what it is afterwards. */
function copyPostings(cursor: Cursor, expected: u32): u32 {
  const skipped = (cursor.firstUnit - expected) << 2;
  const to = postings.reserve(cursor.bytes + 10);
  if (cursor.bytes === 0) {
    postings.size = varint(to, skipped + (cursor.unit << 2) + 1) - postings.start;
    return cursor.firstUnit + cursor.unit + 1;
  }
  // Only the first posting changes, since the others count from the one before.
  const end = cursor.postingsAt + cursor.bytes;
  const rest = varint(to, skipped + varintAt(cursor.postingsAt));
  memory.copy(rest, after, end - after);
  postings.size = rest + (end - after) - postings.start;
  let unit = cursor.firstUnit;
  for (after = cursor.postingsAt; after < end; ) {
    const posting = varintAt(after);
    unit += (posting >> 2) + 1;
    if ((posting & 3) === 3) varintAt(after);
  }
  return unit;
}
