/** Allocates writer ids that are unique in the cluster, and higher than those of every consumer that began earlier. */

import { writerIdAfter } from '../../store/write/index-writer.js';
import { CLUSTER, type CommitLog } from '../catalog/commit-log.js';

const LAST_WRITER = 'lastWriter';
/** Ids are reserved in blocks. A commit for each id would delay indexing when there are many indexes. */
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
