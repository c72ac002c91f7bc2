/** The rules that need SPL's commands. The build makes each import below load on first use (see build/packs.mjs). */

import { lookupRule } from './automatic-lookup.js';
import { calculated } from './calculation.js';

export const calculation: typeof calculated = (...parts) => calculated(...parts);

export const automaticLookup: typeof lookupRule = (...parts) => lookupRule(...parts);
