/** The entry of a thread that scans slices. */

import { serve } from '../../base/threads/rpc.js';
import { buffersOf } from '../../event/events.js';
import { ScanService } from './scan-service.js';
import type { TaskResult } from './task.js';

serve(new ScanService(), ({ run }: Partial<TaskResult>) =>
  run ? [...buffersOf(run.events), run.order.buffer as ArrayBuffer] : [],
);
