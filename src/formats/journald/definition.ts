/** The output of `journalctl -o json`. Its fields and level are those of any JSON object. */

import type { Format } from '../format.js';

export const journald: Format = { name: 'journald' };
