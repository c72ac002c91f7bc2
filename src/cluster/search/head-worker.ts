/** The entry of a process that runs a node's searches, and shares out their buckets among the nodes. */

import { serveParent } from '../../base/threads/process-rpc.js';
import { SearchService } from '../../search/transports/service.js';
import type { ProcessTarget } from '../../server/searching/search-pool.js';
import { sizedSearcher } from '../../server/searching/sized-searcher.js';
import { Connection } from '../nats/connection.js';
import { ClusterScan } from './cluster-scan.js';
import { TaskDispatcher } from './dispatcher.js';
import type { ClusterView } from './task.js';

let connection: Promise<Connection> | undefined;

/** The process has its own connection, so that results do not pass through the main one, which is taking events. */
function connectTo(url: string): Promise<Connection> {
  connection ??= Connection.open(url).catch((error: unknown) => {
    connection = undefined;
    throw error;
  });
  return connection;
}

serveParent(
  new SearchService((target: ProcessTarget<ClusterView>, sink) => {
    const { cluster } = target;
    return sizedSearcher(target, sink, {
      staleness: cluster.staleness,
      scan(buckets, options, request, scanner) {
        const dispatcher = new TaskDispatcher(() => connectTo(cluster.url), cluster, request, options);
        return new ClusterScan(buckets, options, dispatcher, scanner);
      },
    });
  }),
);
