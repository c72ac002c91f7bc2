/** Plain text, the format of any source that no other format recognises. */

import type { Format } from '../format.js';

export const text: Format = { name: 'text' };
