/** The cluster's times and sizes. docs/cluster.md lists those that an operator meets. */

export const DEFAULT_PARTITIONS = 8;

/** How often a node says that it lives, and catches up with the others. */
export const BEAT_MILLISECONDS = 1000;
/** A node that has been silent for this long loses its partitions, and the upkeep if it had that. */
export const LEASE_MILLISECONDS = 5000;
/** For any one answer of NATS, or of another node. */
export const REQUEST_MILLISECONDS = 4000;

/** How long a batch is offered to NATS before its sender is told to try again. It rides out a restart. */
export const PUBLISH_MILLISECONDS = 20_000;
/** Of compressed batches. Past it senders must wait, so that NATS keeps room for the commits that empty the queue. */
export const BACKLOG_BYTES_PER_PARTITION = 1024 ** 3;
/** A search warns of acknowledged events that have waited this long. */
export const LAG_WARNING_MILLISECONDS = 5000;

/** A replaced bucket's objects stay this long, which is longer than a search may take by default. */
export const RETIRED_MILLISECONDS = 15 * 60_000;
/** A bucket that is not committed this long after its making never will be. The nodes' clocks must agree far better. */
export const ORPHAN_MILLISECONDS = 10 * 60_000;
