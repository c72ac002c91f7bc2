/** Keeps a shift going over the partitions that the roster gives this node. */

import { faultText } from '../../server/refusal.js';
import { Overtaken } from '../catalog/commit-log.js';
import { BEAT_MILLISECONDS } from '../limits.js';
import type { Presence } from '../members/presence.js';
import { pause } from '../pacing.js';
import { Shift, type Workplace } from './shift.js';

const LOOK_MILLISECONDS = 100;
/** A node that cannot index leaves its partitions to the others for this long, if any of them can. */
const TROUBLE_MILLISECONDS = 10_000;

/** Resolves once the signal has aborted and what was read has been committed. */
export async function keepIndexing(place: Workplace, presence: Presence, signal: AbortSignal): Promise<void> {
  let recovery: NodeJS.Timeout | undefined;
  for (; !signal.aborted; await pause(LOOK_MILLISECONDS, signal)) {
    const partitions = presence.share();
    presence.tell({ partitions });
    if (partitions.length === 0 || !place.cluster.link.isUp) continue;
    const changed = new AbortController();
    const look = setInterval(() => {
      if (signal.aborted || String(presence.share()) !== String(partitions)) changed.abort();
    }, LOOK_MILLISECONDS);
    try {
      await new Shift(place).run(partitions, changed.signal);
    } catch (error) {
      if (error instanceof Overtaken) continue;
      const trouble = faultText(error);
      place.warn(`Events wait in the queue, because indexing failed: ${trouble}`);
      presence.tell({ trouble, partitions: [] });
      clearTimeout(recovery);
      recovery = setTimeout(() => presence.tell({ trouble: undefined }), TROUBLE_MILLISECONDS).unref();
      await pause(BEAT_MILLISECONDS, signal);
    } finally {
      clearInterval(look);
    }
  }
  presence.tell({ partitions: [] });
}
