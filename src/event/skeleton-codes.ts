/**
 * The numbers of the grammars that split an event, and of the roles of its values. They are stored, and the kernel
 * compiles this file too. docs/format.md says what each grammar and role guarantees.
 */

/** Text with a header, or any other event. */
export const TEXT = 0;
export const TABLE = 1;
export const JSON_OBJECT = 2;
export const ACCESS = 3;
export const PAIRS = 4;
export const SYSLOG = 5;

export const MESSAGE = 0;
export const TIME = 1;
/** The text before the time, and that between the time and the level. */
export const LEAD = 2;
export const PREFIX = 3;
export const LEVEL = 4;
export const THREAD = 5;
export const LOGGER = 6;
export const HOST = 7;
export const PROGRAM = 8;
export const PID = 9;
/** A value with no quotes around it, and the inside of one that has them. */
export const BARE = 10;
export const QUOTED = 11;
/** A pair's bare value that could change how the pairs after it are read. */
export const LOOSE = 12;
export const ARRAY = 13;
/** A whole event that could not be split, such as one with a colour code. */
export const WHOLE = 14;
