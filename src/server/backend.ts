/** Where a server's events go, and who shares its searches: its own store, or a cluster. */

import { randomBytes } from 'node:crypto';
import { type AlertKeeper, FileKeeper } from '../alerts/state.js';
import type { StoreFolder } from '../store/store-folder.js';
import { SECRET_BYTES } from './auth/session-keys.js';
import type { Sink } from './intake/intake.js';
import { StoreSink } from './intake/store-sink.js';
import { maintainWhileServing } from './maintenance/rounds.js';
import type { Metrics } from './metrics.js';
import type { OtherNodes } from './peers.js';
import { type AckIds, CountedAckIds } from './protocols/hec/ack-ids.js';
import type { SearchHooks } from './searching/search-pool.js';

export interface ServerBackend {
  readonly sink: Sink;
  readonly searchHooks: SearchHooks;
  readonly alertKeeper: AlertKeeper;
  /** Seals session keys. A session works wherever, and for as long as, this is the same. */
  readonly sessionSecret: Buffer;
  readonly ackIds: AckIds;
  /** The other nodes, which hold jobs of their own. */
  readonly peers?: OtherNodes;
  /** Called once the server listens and has its main token. */
  start(url: string): Promise<void>;
  /** Called once the sink has been closed. */
  close(): Promise<void>;
}

/** The parts of the server that a backend uses. The store is already locked. */
export interface BackendContext {
  readonly store: StoreFolder;
  readonly metrics: Metrics;
  /** Aborts when the server is told to stop. */
  readonly stopping: AbortSignal;
  log(message: string): void;
}

export async function standAlone(context: BackendContext): Promise<ServerBackend> {
  const { store, log } = context;
  store.mustStandAlone();
  let maintenance: Promise<void> | undefined;
  return {
    sink: new StoreSink(store, log),
    searchHooks: { script: 'server-search-worker.cjs' },
    alertKeeper: new FileKeeper(store),
    sessionSecret: randomBytes(SECRET_BYTES),
    ackIds: new CountedAckIds(),
    async start() {
      maintenance = maintainWhileServing(context);
    },
    close: async () => maintenance,
  };
}
