/** Runs the subcommands of `config`, and prints what they found. */

import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { checkConfig } from '../../../admin/config/check.js';
import { type Imported, importApp } from '../../../admin/config/import-app.js';
import { groupBy } from '../../../base/group-by.js';
import { plural, printable } from '../../../base/text.js';
import { CONFIG_FILE, readConfigText } from '../../../config/config.js';
import { definitionsOf } from '../../../config/definitions.js';
import type { Store } from '../../../index.js';
import { builtInTables } from '../../../knowledge/built-in-tables.js';
import { reportFailure } from '../../failure.js';
import { shortPath } from '../../output/notices.js';
import { print, printLines, warn } from '../../output/streams.js';

export async function runCheck({ folder, path }: Store): Promise<void> {
  const file = shortPath(join(path, CONFIG_FILE));
  if (readConfigText(folder) === undefined)
    return void (await printLines([`There is no ${file}, so the defaults apply.`]));
  const { errors, warnings } = await checkConfig(folder);
  for (const warning of warnings) warn(warning);
  for (const error of errors) reportFailure(error);
  if (errors.length === 0)
    await printLines([`${file} is valid${warnings.length > 0 ? `, with ${plural(warnings.length, 'warning')}` : ''}.`]);
}

export async function runImport({ folder, path }: Store, from: string, isDryRun: boolean): Promise<void> {
  const imported = await importApp(folder, from, isDryRun);
  const { name, section, items, warnings } = imported;
  const [would, did] = imported.isReplacement ? ['replace', 'Replaced'] : ['add', 'Added'];
  const outcome = `${isDryRun ? `Would ${would}` : did} ${name} ${imported.isReplacement ? 'in' : 'to'}`;
  const listed = (title: string, isAdded: boolean): string[] => {
    const own = items.filter(({ table, remark }) => remark && (table !== undefined) === isAdded);
    const lines = [...groupBy(own, ({ remark }) => remark)].flatMap(([remark, alike]) => [
      ...alike.map(({ label }) => `  ${label}`),
      `      ${remark}`,
    ]);
    return own.length > 0 ? ['', `${title} (${own.length}):`, ...lines] : [];
  };
  await printLines(
    [
      ...(isDryRun ? section.split('\n') : []),
      `${outcome} ${shortPath(join(path, CONFIG_FILE))}: ${countsOf(imported)}.`,
      ...listed('Imported in part', true),
      ...listed('Not imported', false),
    ].map(printable),
  );
  for (const warning of warnings) warn(warning);
}

function countsOf({ items, lookupFiles }: Imported): string {
  const tables = items.flatMap(({ table }) => table ?? []);
  const all = definitionsOf(tables.map((table) => ({ table, originOf: () => '' })));
  const ofRules = (key: 'aliases' | 'evals' | 'lookups'): number =>
    all.fieldRules.reduce((sum, rule) => sum + rule[key].length, 0);
  const distinct = (definitions: readonly { name: string }[]): number =>
    new Set(definitions.map(({ name }) => name)).size;
  const counts: [number, string, string?][] = [
    [all.extractions.length, 'extraction'],
    [ofRules('aliases'), 'alias', 'aliases'],
    [ofRules('evals'), 'calculated field'],
    [ofRules('lookups'), 'automatic lookup'],
    [all.lookups.length, 'lookup definition'],
    [lookupFiles.length, 'lookup file'],
    [distinct(all.sourcetypeNames), 'source type'],
    [all.eventTypes.length, 'event type'],
    [distinct(all.tags), 'tag'],
    [tables.filter(({ macros }) => macros).length, 'macro'],
    [tables.filter(({ searches }) => searches).length, 'saved search', 'saved searches'],
  ];
  return counts.flatMap((count) => (count[0] > 0 ? plural(...count) : [])).join(', ') || 'nothing';
}

export async function printBuiltIn(): Promise<void> {
  const files = Object.entries(builtInTables()).map(([file, table]) => `# ${file}\n\n${stringify(table).trim()}\n`);
  await print(files.join('\n'));
}
