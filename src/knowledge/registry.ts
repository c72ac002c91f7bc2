/** The rules that need SPL's commands. The build makes each import below load on first use (see build/packs.mjs). */

import { lookupRule } from './automatic-lookup.js';
import { parseCalculation } from './calculation.js';

export const expressionOf: typeof parseCalculation = (...parts) => parseCalculation(...parts);

export const automaticLookup: typeof lookupRule = (...parts) => lookupRule(...parts);
