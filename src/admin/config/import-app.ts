/** Adds what it can of a Splunk app to a store's settings and lookups. */

import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readWholeFile, replaceFile, unlessMissing } from '../../base/file-system.js';
import { storeError } from '../../base/store-error.js';
import { CONFIG_FILE, type Config, parseConfig, readConfigText } from '../../config/config.js';
import { type Definitions, definitionsOf } from '../../config/definitions.js';
import type { KnowledgeTable } from '../../config/knowledge-schema.js';
import type { KnowledgeContext } from '../../knowledge/rule.js';
import { decodeLookup } from '../../lookups/lookup-csv.js';
import { LOOKUP_FOLDER, LookupFolder } from '../../lookups/lookups.js';
import { QueryContext } from '../../search/query-context.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { aroundSection, hasSection, sectionOf } from './app-section.js';
import { problemsOf } from './problems.js';
import { type App, readApp } from './splunk/app.js';
import type { Item } from './splunk/item.js';

export interface Imported {
  readonly name: string;
  /** The lines that it adds to `logidx.toml`. */
  readonly section: string;
  /** Whether those take the place of an earlier import of that name. */
  readonly isReplacement: boolean;
  readonly items: readonly Item[];
  readonly lookupFiles: readonly string[];
  readonly warnings: readonly string[];
}

export async function importApp(store: StoreFolder, folder: string, isDryRun: boolean): Promise<Imported> {
  const app = readApp(folder);
  const path = join(store.path, CONFIG_FILE);
  const withSection = (section: string): string => {
    const text = readConfigText(store) ?? '';
    parseConfig(text, path);
    return aroundSection(text, app.name).join(section);
  };
  const { items, warnings } = usableItems(app, store, parseConfig(withSection(''), path));
  const section = sectionOf(
    app.name,
    items.flatMap(({ table }) => table ?? []),
  );
  parseConfig(withSection(section), path);

  // A store's own file may have been edited, or written by a search.
  const stored = (name: string): Buffer | undefined =>
    unlessMissing(() => readWholeFile(store.files, join(store.path, LOOKUP_FOLDER, name)));
  const kept = [...app.lookups].flatMap(([name, read]) => (stored(name)?.equals(read()) === false ? name : []));
  const lookupFiles = [...app.lookups.keys()].filter((name) => !kept.includes(name));
  const remark = "The store has another file of this name, which is kept. To take the app's, remove that one.";
  const result = {
    name: app.name,
    section,
    isReplacement: hasSection(readConfigText(store) ?? '', app.name),
    lookupFiles,
    warnings,
    items: [...items, ...kept.map((name) => ({ label: `lookups/${name}`, remark }))],
  };
  if (isDryRun) return result;

  const lookups = new LookupFolder(store, () => {});
  for (const name of lookupFiles) if (!stored(name)) await lookups.change(name, app.lookups.get(name) as () => Buffer);
  await store.createIfMissing();
  const release = await store.lock();
  try {
    // The settings may be a link to a file that the user keeps elsewhere.
    const real = unlessMissing(() => realpathSync(path)) ?? path;
    await replaceFile(store.files, dirname(real), basename(real), Buffer.from(withSection(section)));
  } catch (error) {
    throw storeError(error, 'write', store.path);
  } finally {
    release();
  }
  return result;
}

/** Leaves out each item that cannot be used, and then those that needed it. */
function usableItems(app: App, store: StoreFolder, others: Config): { items: readonly Item[]; warnings: string[] } {
  for (let { items } = app; ; ) {
    const tables = items.flatMap(({ table, label }) => (table ? { table, originOf: () => label } : []));
    const entries = (key: 'macros' | 'searches'): [string, string][] =>
      tables.flatMap(({ table }) => Object.entries(table[key] ?? {}));
    const own = definitionsOf(tables);
    const keys = Object.keys(own) as (keyof Definitions)[];
    const knowledge = Object.fromEntries(
      keys.map((key) => [key, [...own[key], ...others.knowledge[key]]]),
    ) as unknown as Definitions;
    const macros = new Map([...entries('macros'), ...others.macros]);
    const config = { knowledge, macros, searches: new Map([...entries('searches'), ...others.searches]) };
    const warnings = new Set<string>();
    const searches = tables.flatMap(({ table, originOf }) => searchesOf(table, originOf()));
    const problems = problemsOf(knowledge, searches, contextFor(app, store, config, warnings));
    const reasons = new Map(problems.map(({ origin, error }) => [origin, error.message.replace(`${origin}: `, '')]));
    if (!items.some(({ label, table }) => table && reasons.has(label))) return { items, warnings: [...warnings] };
    items = items.map((item) =>
      reasons.has(item.label) ? { label: item.label, remark: reasons.get(item.label) } : item,
    );
  }
}

function searchesOf(
  { searches = {} }: KnowledgeTable,
  origin: string,
): { name: string; text: string; origin: string }[] {
  return Object.entries(searches).map(([name, text]) => ({ name, text, origin }));
}

/** The store as it will be once the app is in it. */
function contextFor(
  app: App,
  store: StoreFolder,
  config: Pick<Config, 'knowledge' | 'macros' | 'searches'>,
  warnings: Set<string>,
): KnowledgeContext {
  const base = QueryContext.open({ store });
  const warn = (message: string): void => void warnings.add(message);
  const lookupDefinition: KnowledgeContext['store']['lookupDefinition'] = (name) =>
    config.knowledge.lookups.findLast((each) => each.name === name);
  const fileOf = (name: string): string => lookupDefinition(name)?.file ?? name;
  const stored = new LookupFolder(store, warn, undefined, fileOf);
  const inApp = (name: string): (() => Buffer) | undefined =>
    app.lookups.get(fileOf(name)) ?? app.lookups.get(`${fileOf(name)}.csv`);
  return {
    now: base.now,
    zone: base.zone,
    parseTime: (text) => base.parseTime(text),
    warn,
    definitions: () => config,
    store: {
      lookupDefinition,
      mayReadLookup: () => true,
      expectLookup: (name) => stored.has(name) || inApp(name) !== undefined,
      readLookup(name) {
        const read = stored.has(name) ? undefined : inApp(name);
        return read ? decodeLookup(read(), fileOf(name), warn) : stored.read(name);
      },
    },
  };
}
