/** What several of these commands need to know about fields. */

import type { Columns } from '../../command.js';
import { anyFieldTest } from '../../wildcards.js';

/** The `columns` of a stage that adds some fields. */
export function adding(names: () => readonly string[]): (before: Columns) => Columns {
  return (before) => before && [...new Set([...before, ...names()])];
}

/** No patterns are all fields. One that starts with _ is taken only by a pattern that starts so too. */
export function visibleFieldTest(patterns: readonly string[]): (field: string) => boolean {
  const isListed = anyFieldTest(patterns.length > 0 ? patterns : ['*']);
  const isListedInternal = anyFieldTest(patterns.filter((pattern) => pattern.startsWith('_')));
  return (field) => (field.startsWith('_') ? isListedInternal(field) : isListed(field));
}
