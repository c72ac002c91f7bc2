/** The server's limits. docs/server.md lists them for users. */

const MEBIBYTE = 1024 * 1024;

/** Applies to a body as sent, and again after it is inflated. */
export const MAX_BODY_BYTES = 32 * MEBIBYTE;
/** This is small because a login's body is read before the caller is authenticated. */
export const MAX_LOGIN_BYTES = 8 * 1024;
/** The total size of the request bodies that are being read or stored at one time. */
export const MAX_BYTES_OF_ALL_BODIES = 128 * MEBIBYTE;
/** The memory of the batches that are waiting to be made durable. */
export const MAX_QUEUED_BYTES = 128 * MEBIBYTE;
export const MAX_REQUEST_EVENTS = 500_000;
/** A stream is a distinct mix of host, source, source type and indexed fields. It takes the memory of ten events. */
export const MAX_REQUEST_STREAMS = 50_000;
/** The indexed fields of all a request's streams. A short one takes far more memory and time than its text. */
export const MAX_REQUEST_FIELDS = 1_000_000;
/** Of those, the ones that are not sent again: a resource's attributes are in the stream of each of its scopes. */
export const MAX_REPEATED_FIELDS = 200_000;
/** Larger than any event that ingest makes, so that a forwarder's events are never split. */
export const MAX_POSTED_EVENT_BYTES = 8 * MEBIBYTE;
export const MAX_NAME_LENGTH = 4096;
/** A key of the lexicon has 16 bits for its length, and a character can take three bytes. */
export const MAX_FIELD_LENGTH = 16_000;
export const MAX_EVENT_FIELDS = 1000;
/** The values in one record of OTLP or Loki, at any depth. Two bytes can make a value, which takes far more memory. */
export const MAX_RECORD_VALUES = 100_000;
/** A record takes ten times as long to fail as to be read, and a request with this many failures is not worth that. */
export const MAX_MALFORMED_RECORDS = 10_000;
/** Each block of zstd costs a copy of its window, however small it is. The largest body needs 256 full blocks. */
export const MAX_ZSTD_BLOCKS = 1024;
/** An event that names a new index creates it, until the store has this many. */
export const MAX_INDEXES = 200;

export const MAX_CONNECTIONS_PER_PORT = 1000;
export const HEADERS_MILLISECONDS = 10_000;
export const REQUEST_MILLISECONDS = 120_000;
/** How long a client may leave results unread. */
export const STALL_MILLISECONDS = 120_000;
/** How long running requests get to finish once the server has been told to stop. */
export const DRAIN_MILLISECONDS = 10_000;

export const MAX_RUNNING_SEARCHES = 8;
export const MAX_WAITING_SEARCHES = 100;
export const MAX_FOLLOWERS = 16;
export const SEARCH_HEAP_MEGABYTES = 512;
export const DEFAULT_SEARCH_SECONDS = 600;
/** The total size of the requests of the searches that are running or waiting. */
export const MAX_BYTES_OF_ALL_QUERIES = 64 * MEBIBYTE;
/** The size of one row of results, or of any other single message from a search process. */
export const MAX_ROW_BYTES = 64 * MEBIBYTE;
/** The total size of the results in memory that are being written to clients. */
export const MAX_BYTES_OF_ALL_REPLIES = 128 * MEBIBYTE;

export const MAX_JOBS = 500;
export const MAX_JOB_BYTES = 512 * MEBIBYTE;
export const MAX_BYTES_OF_ALL_JOBS = 2048 * MEBIBYTE;
/** The total size of what jobs keep in memory: their queries, messages, field names and last rows. */
export const MAX_MEMORY_OF_ALL_JOBS = 128 * MEBIBYTE;
/** The total size of the distinct field names in one job's results. */
export const MAX_FIELD_NAME_BYTES = 16 * MEBIBYTE;
/** The columns of results in a tabular format, where every row has a cell for every column. */
export const MAX_COLUMNS = 10_000;
/** The size of results in the `json_cols` format, which cannot be streamed and so is built in memory. */
export const MAX_COLUMNS_BYTES = 64 * MEBIBYTE;

/** Thread priorities, as for `nice`: searches come first, then parsing and indexing events, then maintenance. */
export const INTAKE_NICENESS = 5;
export const MAINTENANCE_NICENESS = 10;
