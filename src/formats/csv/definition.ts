/** Tables with a header. A row's fields are its cells, whatever text they hold. */

import type { Format } from '../format.js';

export const csv: Format = { name: 'csv' };
