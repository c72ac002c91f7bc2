/** The entry of a thread that `searcherInThreads` starts. */

import { disk } from '../../base/file-system.js';
import { serve } from '../../base/threads/rpc.js';
import { StoreFolder } from '../../store/store-folder.js';
import { LocalSearcher } from './local.js';
import { SearchService } from './service.js';

/** Kept between requests, so that polling the store reads only its new commits. */
let searcher: LocalSearcher | undefined;

serve(new SearchService((path: string) => (searcher ??= new LocalSearcher({ store: new StoreFolder(disk, path) }))));
