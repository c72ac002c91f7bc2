/** The entry of the thread in which `search --in` runs if it has a time limit. */

import { disk } from '../../../base/file-system.js';
import { serve } from '../../../base/threads/rpc.js';
import { DirectFiles } from '../../../ingest/direct/direct-files.js';
import { FileSearcher } from '../../../search/files/file-searcher.js';
import { SearchService } from '../../../search/transports/service.js';
import { StoreFolder } from '../../../store/store-folder.js';
import type { FilesTarget } from './files.js';

/** Kept between requests, since it holds what was piped in. */
let searcher: FileSearcher | undefined;

serve(
  new SearchService(({ storePath, paths, options }: FilesTarget) => {
    const store = new StoreFolder(disk, storePath);
    searcher ??= new FileSearcher(store, new DirectFiles(store, paths, options));
    return searcher;
  }),
);
