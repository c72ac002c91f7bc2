/** The logs of container runtimes, which wrap each line of a program's output. */

import type { Format } from '../format.js';

export const docker: Format = { name: 'docker' };
export const cri: Format = { name: 'cri' };
