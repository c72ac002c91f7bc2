/** The entry of a process that runs a node's searches, and shares out their buckets. */

import { serveParent } from '../../base/threads/process-rpc.js';
import type { Ending } from '../../server/searching/searcher.js';
import { SearchWorker } from '../../server/searching/service.js';
import { Connection } from '../nats/connection.js';
import { ClusterScan } from './cluster-scan.js';
import { Dispatcher } from './dispatcher.js';
import type { Briefing } from './task.js';

let link: Promise<Connection> | undefined;

/** A connection of its own keeps results out of the node's main process, which has events to take. */
function linkTo(url: string): Promise<Connection> {
  link ??= Connection.open(url).catch((error: unknown) => {
    link = undefined;
    throw error;
  });
  return link;
}

class HeadWorker extends SearchWorker {
  /** A search that reads no bucket is whole, but its lookups and settings may be stale too. */
  override async search(...call: Parameters<SearchWorker['search']>): Promise<Ending> {
    const ending = await super.search(...call);
    const { loss } = call[0].briefing as Briefing;
    return loss && !ending.incompleteness ? { ...ending, warnings: [...ending.warnings, loss] } : ending;
  }
}

const worker = new HeadWorker((told) => ({
  loss: (told as Briefing).loss,
  sweep(buckets, options, order, scanner) {
    const briefing = told as Briefing;
    if (briefing.loss) options.funnel.losses.add(briefing.loss);
    const dispatcher = new Dispatcher(() => linkTo(briefing.url), briefing, order, options);
    return new ClusterScan(buckets, options, dispatcher, scanner);
  },
}));

serveParent(worker);
