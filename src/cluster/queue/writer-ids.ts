/** Ids that no other writer in the cluster has, and that are above those of every shift which began before. */

import { writerIdAfter } from '../../store/write/index-writer.js';
import { CLUSTER, type CommitLog } from '../catalog/commit-log.js';

const LAST_WRITER = 'lastWriter';
/** A commit for each index would have the queue wait behind the commits of all the others. */
const IDS_PER_COMMIT = 256;

export async function* writerIds(log: CommitLog): AsyncGenerator<number, never> {
  for (;;) {
    let first = 0;
    await log.write(() => {
      first = writerIdAfter(log.value<{ id: number }>(LAST_WRITER)?.id ?? 0);
      return { index: CLUSTER, checkpoints: [[LAST_WRITER, { id: first + IDS_PER_COMMIT - 1 }]] };
    });
    for (let id = first; id < first + IDS_PER_COMMIT; id++) yield id;
  }
}
