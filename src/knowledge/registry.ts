/** What a search for words can do without. The build makes each import below load on first use (see build/packs.mjs). */

import { lookupRule } from './automatic-lookup.js';
import { NAMED_JSON, RULE_LINES } from './built-in-rules-binary.js';
import { parseCalculation } from './calculation.js';

export const expressionOf: typeof parseCalculation = (...parts) => parseCalculation(...parts);

export const automaticLookup: typeof lookupRule = (...parts) => lookupRule(...parts);

export const ruleLines = (): string => RULE_LINES;

export const namedJson = (): string => NAMED_JSON;
