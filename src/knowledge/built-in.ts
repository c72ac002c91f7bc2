/** The declarations in `built-in/`, which have the form of `logidx.toml`. */

import { type Definitions, definitionsOf } from '../config/definitions.js';
import type { KnowledgeTable } from '../config/knowledge-schema.js';
import { TABLES_JSON } from './built-in-binary.js';

let definitions: Definitions | undefined;

/** By the name of each file. */
export function builtInTables(): Record<string, KnowledgeTable> {
  return JSON.parse(TABLES_JSON);
}

export function builtInDefinitions(): Definitions {
  definitions ??= definitionsOf(
    Object.entries(builtInTables()).map(([file, table]) => ({
      table,
      originOf: (...keys) => `the built-in ${file}, at ${keys.join('.')}`,
    })),
  );
  return definitions;
}
