/** The entry of a thread that helps to sieve files. */

import { workerData } from 'node:worker_threads';
import { SieveJob } from './sieve-job.js';

const job = new SieveJob(workerData);
while (job.takeNext());
