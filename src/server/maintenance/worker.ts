/** The entry of a thread that does one round of the store's maintenance. */

import { disk } from '../../base/file-system.js';
import { serve } from '../../base/threads/rpc.js';
import { maintainIfFree } from '../../store/maintenance/background.js';
import { StoreFolder } from '../../store/store-folder.js';

const controller = new AbortController();

const service = {
  run: (storePath: string, onNotice?: (message: string) => void): Promise<void> =>
    maintainIfFree(new StoreFolder(disk, storePath), { signal: controller.signal, onNotice }),
  stop: (): void => controller.abort(),
};

export type MaintenanceService = typeof service;

serve(service);
