/** The script of a thread that builds buckets. */

import { disk } from '../base/file-system.js';
import { serve } from '../base/worker-pool.js';
import { buffersOf } from '../events/events.js';
import { BucketBuilder, type BuildResult } from './builder.js';

serve(new BucketBuilder(disk), ({ spent }: BuildResult) => buffersOf(spent));
