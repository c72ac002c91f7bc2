/** Keeps a shift going over the partitions that the roster gives this node. */

import { pause } from '../../base/async/pacing.js';
import { errorText } from '../../server/http-error.js';
import { CommitConflict } from '../catalog/commit-log.js';
import { BEAT_MILLISECONDS, TROUBLE_MILLISECONDS } from '../limits.js';
import type { Heartbeat } from '../membership/heartbeat.js';
import { NatsFull } from '../nats/connection.js';
import type { Admission } from './admission.js';
import { Consumer, type Workplace } from './consumer.js';
import { FLUSH_SUBJECT } from './read-barrier.js';
import { spillQueue } from './reclaim.js';

const LOOK_MILLISECONDS = 100;

/** Resolves once the signal has aborted and what was read has been committed. */
export async function keepIndexing(
  place: Workplace,
  presence: Heartbeat,
  admission: Admission,
  signal: AbortSignal,
): Promise<void> {
  const { cluster } = place;
  let recovery: NodeJS.Timeout | undefined;
  let shift: Consumer | undefined;
  cluster.link.connection.subscribe(FLUSH_SUBJECT, {
    callback: (error, request) => void (error ?? shift?.hurry(request.json())),
  });

  /** Resolves to false if NATS has no room for the commits. */
  const index = async (partitions: readonly number[]): Promise<boolean> => {
    if (admission.isExhausted) return false;
    const changed = new AbortController();
    const look = setInterval(() => {
      if (signal.aborted || admission.isExhausted || String(presence.share()) !== String(partitions)) changed.abort();
    }, LOOK_MILLISECONDS);
    try {
      shift = new Consumer(place, partitions);
      await shift.run(changed.signal);
      return true;
    } catch (error) {
      if (error instanceof NatsFull) return false;
      throw error;
    } finally {
      shift = undefined;
      clearInterval(look);
    }
  };

  for (; !signal.aborted; await pause(LOOK_MILLISECONDS, signal)) {
    const partitions = presence.share();
    presence.tell({ partitions });
    if (partitions.length === 0 || !cluster.link.isUp) continue;
    try {
      if (await index(partitions)) continue;
      place.warn(`NATS at ${cluster.link.address} is full, so queued events are being moved to S3 to make room.`);
      await spillQueue(cluster, partitions);
    } catch (error) {
      if (error instanceof CommitConflict) continue;
      const trouble = errorText(error);
      place.warn(`Events wait in the queue, because indexing failed: ${trouble}`);
      presence.tell({ trouble, partitions: [] });
      clearTimeout(recovery);
      recovery = setTimeout(() => presence.tell({ trouble: undefined }), TROUBLE_MILLISECONDS).unref();
    }
    await pause(BEAT_MILLISECONDS, signal);
  }
  presence.tell({ partitions: [] });
}
