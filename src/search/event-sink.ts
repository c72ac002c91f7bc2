/** Decides whether a search may add events to an index, and where they go. */

import { LogidxError, refuseOption } from '../base/errors.js';
import type { EventSink } from '../event/new-events.js';
import { CLUSTER_MARKER, type StoreFolder } from '../store/store-folder.js';
import { LocalSink } from './local-sink.js';
import type { Scope } from './settings.js';

interface Target {
  readonly store: StoreFolder;
  readonly scope?: Scope;
  readonly sink?: EventSink;
  readonly skipsWrites?: boolean;
}

/** `mustBeComplete` throws if the search has missed some of its input, which would make a stored summary wrong. */
export function sinkFor(
  index: string,
  { store, scope, sink, skipsWrites }: Target,
  warn: (message: string) => void,
  mustBeComplete: () => void,
): EventSink {
  if (skipsWrites)
    return { add: async () => warn(`Nothing was added to the index ${index}: only a search adds events.`) };
  if (scope) mustAllowAdding(index, scope);
  if (!sink && store.exists() && store.files.list(store.path).includes(CLUSTER_MARKER)) {
    refuseOption(
      `The store at ${store.path} is the cache of a cluster's node, so only the cluster adds events to it.`,
      "Run the search with --server and the node's URL.",
    );
  }
  const chosen = sink ?? new LocalSink(store, warn);
  return {
    async add(batch) {
      mustBeComplete();
      await chosen.add(batch);
    },
    finish: async () => {
      mustBeComplete();
      await chosen.finish?.(index);
    },
  };
}

export function mustAllowAdding(index: string, { mayWrite, indexes }: Scope): void {
  if (mayWrite && (indexes?.includes(index) ?? true)) return;
  throw new LogidxError('BAD_QUERY', {
    message: mayWrite
      ? `This token may write only to ${indexes?.join(', ')}, so it cannot add events to the index ${index}.`
      : `This token may only read, so it cannot add events to the index ${index}.`,
    remedy: `Use a token that is made with --can all, and with --index ${index} if it is limited to some indexes.`,
  });
}
