/** The script of a thread that builds buckets. */

import { disk } from '../base/file-system.js';
import { serve } from '../base/threads/rpc.js';
import { BucketBuilder } from './builder.js';

serve(new BucketBuilder(disk), () => []);
