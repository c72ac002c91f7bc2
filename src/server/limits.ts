/** What the server refuses to go past. docs/server.md lists them. */

const MEBIBYTE = 1024 * 1024;

/** As sent, and again after inflating. */
export const MAX_BODY_BYTES = 32 * MEBIBYTE;
/** A login is read before anyone is known. */
export const MAX_LOGIN_BYTES = 8 * 1024;
/** Of all the large bodies being read or stored at one time. */
export const MAX_BYTES_IN_HAND = 128 * MEBIBYTE;
/** Of events that wait for the disk. */
export const MAX_QUEUED_BYTES = 128 * MEBIBYTE;
export const MAX_REQUEST_EVENTS = 500_000;
/** Different mixes of host, source, source type and indexed fields. Each takes as much memory as ten events. */
export const MAX_REQUEST_STREAMS = 50_000;
/** Above what the readers make one event of, so that a forwarder is never refused. */
export const MAX_POSTED_EVENT_BYTES = 8 * MEBIBYTE;
export const MAX_NAME_LENGTH = 4096;
/** A key of the lexicon has 16 bits for its length, and a character can take three bytes. */
export const MAX_FIELD_LENGTH = 16_000;
export const MAX_EVENT_FIELDS = 1000;
/** Events that name a new index make it, up to this many in the store. */
export const MAX_INDEXES = 200;

/** For each listener. */
export const MAX_CONNECTIONS = 1000;
export const HEADERS_MILLISECONDS = 10_000;
export const REQUEST_MILLISECONDS = 120_000;
/** How long a client may leave results unread. */
export const STALL_MILLISECONDS = 120_000;
/** How long requests under way may take to end, once the server has been told to stop. */
export const DRAIN_MILLISECONDS = 10_000;

export const MAX_RUNNING_SEARCHES = 8;
export const MAX_WAITING_SEARCHES = 100;
export const MAX_FOLLOWERS = 16;
export const SEARCH_HEAP_MEGABYTES = 512;
export const DEFAULT_SEARCH_SECONDS = 600;
/** Of the requests of searches that are running or waiting. */
export const MAX_BYTES_OF_ALL_QUERIES = 64 * MEBIBYTE;
/** Of one row of results, and of anything else that a search's process sends in one piece. */
export const MAX_ROW_BYTES = 64 * MEBIBYTE;
/** Of the results in memory that are being written to clients. */
export const MAX_BYTES_OF_ALL_REPLIES = 128 * MEBIBYTE;

export const MAX_JOBS = 500;
export const MAX_JOB_BYTES = 512 * MEBIBYTE;
export const MAX_BYTES_OF_ALL_JOBS = 2048 * MEBIBYTE;
/** Of what jobs do not keep on disk: their queries, messages, field names and last rows. */
export const MAX_MEMORY_OF_ALL_JOBS = 128 * MEBIBYTE;
/** Of the different names in one job's results. */
export const MAX_FIELD_NAME_BYTES = 16 * MEBIBYTE;
/** Of results as a table, in which every row has a cell for each. */
export const MAX_COLUMNS = 10_000;
/** Results by column cannot be streamed. */
export const MAX_COLUMNS_BYTES = 64 * MEBIBYTE;

/** Searches go before the reading and indexing of events, and those before upkeep. */
export const INTAKE_NICENESS = 5;
export const MAINTENANCE_NICENESS = 10;
