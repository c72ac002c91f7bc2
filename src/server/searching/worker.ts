/** The entry of a process that runs a stand-alone server's searches. */

import { serveParent } from '../../base/threads/process-rpc.js';
import { SearchService } from '../../search/transports/service.js';
import { sizedSearcher } from './sized-searcher.js';

serveParent(new SearchService(sizedSearcher));
