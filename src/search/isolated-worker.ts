/** The entry of a thread that runs one whole search. */

import { serve } from '../base/threads/rpc.js';
import { SearchService } from './isolated.js';

serve(new SearchService(), () => []);
