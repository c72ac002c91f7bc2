/** Events that a search makes, on their way into an index. They are plain data, since they may cross to a server. */

import type { Stream } from './events.js';

export interface NewEvent {
  readonly text: string;
  /** Microseconds since 1970. */
  readonly time: number;
  /** Minutes ahead of UTC. */
  readonly zone: number;
  readonly labels: Pick<Stream, 'source' | 'host' | 'sourcetype' | 'fields'>;
}

/** Events for one index, which are stored whole or not at all. */
export interface NewBatch {
  readonly index: string;
  readonly events: readonly NewEvent[];
}

/** Where they go: straight into the store, or to the intake of the server that runs the search. */
export interface EventSink {
  /** Resolves once the batch is durable. */
  add(batch: NewBatch): Promise<void>;
  /** Called after a command's last batch. */
  finish?(index: string): Promise<void>;
}
