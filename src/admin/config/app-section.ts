/** Writes an imported app's definitions into `logidx.toml`, and leaves every other line as it is. */

import type * as Toml from 'smol-toml';
import { LogidxError } from '../../base/errors.js';
import { requirePackage } from '../../base/package.js';
import type { FieldsTable, KnowledgeTable } from '../../config/knowledge-schema.js';

const opening = (name: string): string => `# Start of the app ${name}.`;
const closing = (name: string): string => `# End of the app ${name}.`;

export function sectionOf(name: string, tables: readonly KnowledgeTable[]): string {
  const toml = requirePackage<typeof Toml>('smol-toml').stringify({ app: { [name]: merged(tables) } });
  const advice = 'Importing it again replaces these lines. Your own definitions override them.';
  return `${opening(name)} ${advice}\n${toml.trim()}\n${closing(name)}\n`;
}

export const hasSection = (text: string, name: string): boolean => text.includes(opening(name));

/** The text before and after the app's section, which is at the end if the text has none. */
export function aroundSection(text: string, name: string): [before: string, after: string] {
  const lines = text.split(/(?<=\n)/);
  const [first, last] = [opening, closing].map((mark) => lines.findIndex((line) => line.startsWith(mark(name))));
  const around: [string, string] =
    first >= 0 && last > first
      ? [lines.slice(0, first).join(''), lines.slice(last + 1).join('')]
      : [text.trim() === '' ? '' : `${text.trimEnd()}\n\n`, ''];
  const { app } = requirePackage<typeof Toml>('smol-toml').parse(around.join(''));
  if (typeof app !== 'object' || !Object.hasOwn(app, name)) return around;
  throw new LogidxError('BAD_CONFIG', {
    message: `The settings have tables of [app.${name}] outside the comments that mark its start and its end.`,
    remedy: 'Remove those tables, or make them your own by taking "app.NAME." out of their headers.',
  });
}

function merged(tables: readonly KnowledgeTable[]): KnowledgeTable {
  const entries = <Key extends 'lookups' | 'eventtypes' | 'macros' | 'searches'>(key: Key): KnowledgeTable[Key] =>
    Object.assign({}, ...tables.map((table) => table[key]));
  const lists = (key: 'sourcetypes' | 'tags'): Record<string, string[]> => {
    const all = new Map<string, string[]>();
    for (const [name, texts] of tables.flatMap((table) => Object.entries(table[key] ?? {})))
      all.set(name, [...(all.get(name) ?? []), ...[texts].flat()]);
    return Object.fromEntries(all);
  };
  const whole = {
    extract: tables.flatMap(({ extract = [] }) => extract),
    fields: joined(tables.flatMap(({ fields = [] }) => fields)),
    lookups: entries('lookups'),
    sourcetypes: lists('sourcetypes'),
    eventtypes: entries('eventtypes'),
    tags: lists('tags'),
    macros: entries('macros'),
    searches: entries('searches'),
  };
  return Object.fromEntries(Object.entries(whole).filter(([, value]) => Object.keys(value ?? {}).length > 0));
}

/** Joins neighbours that are for the same events, unless they give the same name. */
function joined(rules: readonly FieldsTable[]): FieldsTable[] {
  const scopeOf = ({ alias: _a, eval: _e, lookup: _l, ...scope }: FieldsTable): string => JSON.stringify(scope);
  const result: FieldsTable[] = [];
  for (const rule of rules) {
    const last = result.at(-1);
    const clashes = (key: 'alias' | 'eval'): boolean =>
      Object.keys(rule[key] ?? {}).some((name) => last?.[key]?.[name]);
    if (!last || scopeOf(last) !== scopeOf(rule) || clashes('alias') || clashes('eval')) {
      result.push({ ...rule });
      continue;
    }
    if (rule.alias) last.alias = { ...last.alias, ...rule.alias };
    if (rule.eval) last.eval = { ...last.eval, ...rule.eval };
    if (rule.lookup) last.lookup = [last.lookup ?? [], rule.lookup].flat();
  }
  return result;
}
