/** The entry of a thread that reads large bodies. */

import { serve } from '../../../base/threads/rpc.js';
import { type Reading, readPosted } from './reading.js';

serve({ readPosted }, ({ batches }: Reading) => [
  ...new Set(batches.flatMap(({ text, events }) => [text.buffer, events.buffer] as ArrayBuffer[])),
]);
