/** What the kernel, which writes the lexicon and the postings, must agree on with their readers. It compiles this too. */

export const DIRECTORY_ROW_BYTES = 12;
/** In the bits that an entry has for its two lengths, these mean that the length follows. */
export const LONG_SHARED = 7;
export const LONG_SUFFIX = 15;

/** Gaps in postings come in groups of this many, each after its width. */
export const GROUP_SIZE = 32;
export const WIDTH_BITS = 5;
/** The width that stands for a group of runs. */
export const RUNS = 31;

/** The sections that the kernel hands back. */
export const DIRECTORY_ROWS = 0;
export const FIRST_KEYS = 1;
export const BLOCKS = 2;
export const POSTINGS = 3;
/** Each key's XXH64. */
export const HASHES = 4;
