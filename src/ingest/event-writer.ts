/** Where the readers put events and their checkpoints: an index, or a forwarder's outbox. */

import type { WritableCatalog } from '../store/catalog/catalog-writer.js';
import type { IndexWriter } from '../store/write/index-writer.js';

type Adding = 'writerId' | 'nextSequence' | 'expect' | 'room' | 'begin' | 'add' | 'end' | 'setCheckpoint';
type Committing = 'flush' | 'roll' | 'finish' | 'release' | 'bucketsWritten';

export interface EventWriter extends Pick<IndexWriter, Adding | Committing> {
  readonly catalog: WritableCatalog;
  /** Absent if an event cannot be taken back once it has been added. */
  supersede?: IndexWriter['supersede'];
}
