/** Turns a bucket's terms into the lexicon that `common/lexicon.ts` describes, and the postings of `../tsidx.ts`. */

import {
  ENTRY_BYTES,
  entries,
  IN_LONG_KEY,
  inlineKey,
  LONG_KEY_BYTES,
  LONG_KEY_LENGTH,
  longKeyOf,
  REF,
  TAIL,
} from '../../../terms/kernel/key-list';
import { IS_COUNT, log } from '../../../terms/kernel/postings';
import { sortEntries } from '../../../terms/kernel/sort';
import { termAt } from '../../../terms/kernel/table';
import {
  addDirectoryRow,
  clearEntries,
  postings,
  previousKey,
  startEntry,
  varint,
  writePosted,
  writeSingle,
} from './entries';

/** Two buffers for inline keys. They alternate, so that the previous key is still there for prefix compression. */
const INLINE_KEYS: usize = memory.data(48, 16);

let nextEntry: usize = 0;

export function sortTerms(): void {
  sortEntries(entries.start, entries.start + entries.size);
  clearEntries();
  nextEntry = entries.start;
}

/** Writes up to `count` more terms, and returns whether any are left. Short calls let V8 swap in optimised code. */
export function writeTerms(count: u32): bool {
  const end = entries.start + entries.size;
  for (const stop = min(end, nextEntry + count * ENTRY_BYTES); nextEntry < stop; nextEntry += ENTRY_BYTES) {
    if (load<u32>(nextEntry, REF) & IN_LONG_KEY) {
      const stored = longKeyOf(nextEntry);
      writeTerm(stored + LONG_KEY_BYTES, load<u32>(stored, LONG_KEY_LENGTH), load<u32>(stored));
    } else {
      const key = previousKey === INLINE_KEYS ? INLINE_KEYS + 16 : INLINE_KEYS;
      v128.store(key, inlineKey(v128.load(nextEntry)));
      writeTerm(key, load<u8>(nextEntry, TAIL), load<u32>(nextEntry, REF));
    }
  }
  if (nextEntry === end) addDirectoryRow();
  return nextEntry < end;
}

function writeTerm(key: usize, length: u32, term: u32): void {
  // A term that was seen only while muted is part of a timestamp.
  if (termAt(term).first === 0) return;
  const shared = startEntry(key, length);
  const first = log.start + termAt(term).first;
  const second = load<u32>(first, 4);
  if (second === termAt(term).last && load<u32>(log.start + second) === (IS_COUNT | 1)) {
    writeSingle(key, shared, length - shared, load<u32>(first));
    return;
  }
  const before = postings.size;
  const count = writePostings(termAt(term).first);
  writePosted(key, shared, length - shared, count, (postings.size - before) as u32);
}

/** Returns the term's count in the whole bucket. */
function writePostings(first: u32): u32 {
  let total: u32 = 0;
  for (let entry = first, expected: u32 = 0; entry !== 0; ) {
    const unit = load<u32>(log.start + entry);
    entry = load<u32>(log.start + entry, 4);
    const next = load<u32>(log.start + entry);
    const count = next & IS_COUNT ? next & ~IS_COUNT : 0;
    let at = varint(postings.reserve(10), ((unit - expected) << 2) | min<u32>(count, 3));
    if (count >= 3) at = varint(at, count - 3);
    postings.size = at - postings.start;
    if (count > 0) entry = load<u32>(log.start + entry, 4);
    expected = unit + 1;
    total += count;
  }
  return total;
}
