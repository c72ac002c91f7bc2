/** An event that would pass either limit is split, and that is reported. Nothing is dropped. */

export const MAX_EVENT_BYTES = 4 * 1024 * 1024;
export const MAX_EVENT_LINES = 10_000;

export const SPLIT_NOTICE = 'An event of more than 4 MiB or 10,000 lines was split into several. Nothing was dropped.';
