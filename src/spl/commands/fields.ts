import { DEFAULT_FIELD_NAMES } from '../../fields/event-fields.js';
import type { StreamingCommand } from '../command.js';
import { namedIn, notRequiring, requiresAll, requiring } from '../rows/required-fields.js';
import { isInternal, type Row } from '../rows/row.js';
import { anyFieldTest, expandFields, visibleFieldTest } from '../rows/wildcards.js';
import type { CommandDefinition } from './definition.js';
import { changing } from './shared/builders.js';

export const fields: CommandDefinition = {
  name: 'fields',
  syntax: 'fields [+|-] FIELD...',
  summary: 'Keeps these fields, along with _time, _raw and the others that start with _. After "-", removes them.',
  example: 'error | fields host user',
  parse(args) {
    const removes = args.cursor.match(/[+-]/y)?.[0] === '-';
    const patterns = args.someFields();
    return removes ? removing(patterns.map((pattern) => pattern.replace(/^-(?=.)/, ''))) : keeping(patterns);
  },
};

function keeping(patterns: readonly string[]): StreamingCommand {
  const isListed = anyFieldTest(patterns);
  const keeps = (name: string): boolean => isInternal(name) || isListed(name);
  return changing(
    (after) =>
      requiring(
        [...(requiresAll(after) ? [...DEFAULT_FIELD_NAMES, ...patterns] : []), ...namedIn(after)].filter(keeps),
      ),
    keepOnly(keeps),
    (before) => [...new Set([...expandFields(patterns, before), ...before.filter(isInternal)])],
  );
}

function removing(texts: readonly string[]): StreamingCommand {
  const isListed = visibleFieldTest(texts);
  const keeps = (name: string): boolean => !isListed(name);
  return changing(
    (after) => notRequiring([...after].filter(isListed), after),
    keepOnly(keeps),
    (before) => before.filter(keeps),
  );
}

function keepOnly(keeps: (name: string) => boolean): (row: Row) => void {
  return (row) => {
    for (const name of row.keys()) if (!keeps(name)) row.delete(name);
  };
}
