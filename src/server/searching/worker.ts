/** The entry of a process that runs a server's searches. */

import { serveParent } from '../../base/threads/process-rpc.js';
import { SearchWorker } from './service.js';

serveParent(new SearchWorker());
