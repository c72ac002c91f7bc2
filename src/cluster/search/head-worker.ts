/** The entry of a process that runs a node's searches, and shares out their buckets. */

import { serveParent } from '../../base/worker-process.js';
import type { Ending } from '../../server/searching/searcher.js';
import { SearchWorker } from '../../server/searching/service.js';
import { Link } from '../nats/link.js';
import { ClusterSweep } from './cluster-sweep.js';
import { Dispatcher } from './dispatcher.js';
import type { Briefing } from './errand.js';

let link: Promise<Link> | undefined;

/** A connection of its own keeps results out of the node's main process, which has events to take. */
function linkTo(url: string): Promise<Link> {
  link ??= Link.open(url).catch((error: unknown) => {
    link = undefined;
    throw error;
  });
  return link;
}

class HeadWorker extends SearchWorker {
  /** A command such as dbinspect reads the catalog with no sweep, and so has not heard that it may be stale. */
  override async search(...call: Parameters<SearchWorker['search']>): Promise<Ending> {
    const ending = await super.search(...call);
    const { loss, warning } = call[0].briefing as Briefing;
    const unheard = ending.incompleteness ? warning : (loss ?? warning);
    return unheard ? { ...ending, warnings: [...new Set([...ending.warnings, unheard])] } : ending;
  }
}

const worker = new HeadWorker((told) => ({
  sweep(buckets, options, order, scanner) {
    const briefing = told as Briefing;
    if (briefing.loss) options.funnel.losses.add(briefing.loss);
    if (briefing.warning) options.warn(briefing.warning);
    const dispatcher = new Dispatcher(() => linkTo(briefing.url), briefing, order, options);
    return new ClusterSweep(buckets, options, dispatcher, scanner);
  },
}));

serveParent(worker);
