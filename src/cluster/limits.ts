/** The cluster's times and sizes. docs/cluster.md lists those that an operator meets. */

/** Tests set this variable to a JSON object of milliseconds by name, so that they need not wait for the real times. */
const SHORTENED: Record<string, number | undefined> = JSON.parse(process.env.LOGIDX_TEST_TIMERS || '{}');

export const DEFAULT_PARTITIONS = 8;
export const DEFAULT_REPLICAS = 3;

/** How often a node sends a heartbeat, and catches up with the others. */
export const HEARTBEAT_MILLISECONDS = SHORTENED.beat ?? 1000;
/** A node that has been silent for this long loses its partitions, and the maintenance lease if it had that. */
export const LEASE_MILLISECONDS = SHORTENED.lease ?? 5000;
/** How long to wait for any one answer from NATS or from another node. */
export const REQUEST_MILLISECONDS = SHORTENED.request ?? 4000;
/** How long a starting node waits for NATS's servers to choose their leaders. */
export const JOIN_MILLISECONDS = SHORTENED.join ?? 20_000;

/** How long a publish is retried before the sender is told to try again. It is long enough for NATS to restart. */
export const PUBLISH_MILLISECONDS = 20_000;
/** The most compressed batches that a partition may hold. Senders must then wait, even if NATS has space. */
export const BACKLOG_BYTES_PER_PARTITION = 1024 ** 3;
/** How often a node makes buckets when no search waits for them. A shorter time would make more small buckets. */
export const CUT_MILLISECONDS = SHORTENED.cut ?? 2000;
/** A node that cannot index leaves its partitions to the others for this long, if any of them can. */
export const UNHEALTHY_MILLISECONDS = SHORTENED.trouble ?? 10_000;
/** How long a search waits for acknowledged events to be indexed. It covers the takeover from a node that died. */
export const BARRIER_MILLISECONDS = SHORTENED.barrier ?? 10_000;
/** The status reports a problem when acknowledged events have waited this long. */
export const LAG_WARNING_MILLISECONDS = SHORTENED.lag ?? 5000;

/** The pause between two rounds of merging and retention. */
export const MAINTENANCE_MILLISECONDS = SHORTENED.upkeep ?? 5000;
/** A replaced bucket's objects stay this long, which is longer than a search may take by default. */
export const RETIRED_MILLISECONDS = 15 * 60_000;
/** A bucket that is not committed within this time never will be. The nodes' clocks must differ by far less. */
export const ORPHAN_MILLISECONDS = 10 * 60_000;
