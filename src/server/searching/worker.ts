/** The entry of a thread that runs a server's searches. */

import { serve } from '../../base/worker-pool.js';
import { SearchThread } from './service.js';

serve(new SearchThread(), () => []);
