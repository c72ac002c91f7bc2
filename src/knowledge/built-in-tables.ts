/** The declarations in `built-in/` as they are written, in the form of `logidx.toml`. No search needs these. */

import type { KnowledgeTable } from '../config/knowledge-schema.js';
import { TABLES_JSON } from './built-in-tables-binary.js';

/** By the name of each file. */
export function builtInTables(): Record<string, KnowledgeTable> {
  return JSON.parse(TABLES_JSON);
}
