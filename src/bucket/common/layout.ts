/** Constants that the kernels and the TypeScript around them must agree on. Both compile this file. */

export const DIRECTORY_ROW_BYTES = 12;
/** In an entry's two length fields, these values mean that the real length follows as a varint. */
export const LONG_SHARED = 7;
export const LONG_SUFFIX = 15;

/** Where in a token the sought text must be. */
export const PREFIX = 0;
export const SUFFIX = 1;
export const INFIX = 2;

/** The operations of `combineSets`. */
export const INTERSECT = 0;
export const UNITE = 1;
export const SUBTRACT = 2;

/** Gaps in postings come in groups of this many, each after its width. */
export const GROUP_SIZE = 32;
export const WIDTH_BITS = 5;
/** The width that marks a group as run-length coded. */
export const RUNS = 31;

/** Flags in the first byte of a packed column. */
export const STEPS = 0x40;
export const UNPACKED = 0xff;
