import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { formatCount } from '../../src/base/text.js';
import { MAX_EVENT_BYTES } from '../../src/event/limits.js';
import { open } from '../../src/index.js';
import { MAX_LOCATION_BYTES } from '../../src/lookups/locations.js';
import { MAX_LOOKUP_BYTES, MAX_LOOKUP_CELLS, MAX_LOOKUP_ROWS } from '../../src/lookups/lookup-csv.js';
import { MAX_QUERY_DEPTH, MAX_QUERY_LENGTH } from '../../src/match/cursor.js';
import { MAX_SUBSEARCH_DEPTH } from '../../src/search/query-context.js';
import { MAX_INDEXED_LENGTH } from '../../src/spl/commands/collect/event-maker.js';
import { MAX_SAMPLE_VALUES } from '../../src/spl/commands/fieldsummary/value-sample.js';
import { COMMANDS } from '../../src/spl/commands/index.js';
import { evalFunctions } from '../../src/spl/eval/index.js';
import { MAX_TEXT_LENGTH, MAX_VALUES } from '../../src/spl/eval/limits.js';
import { MAX_MACRO_CALLS, MAX_MACRO_DEPTH } from '../../src/spl/parse/macros.js';
import { MAX_COMMANDS, MAX_INCLUDES } from '../../src/spl/parse/parse.js';
import { UNSUPPORTED_COMMANDS, UNSUPPORTED_FUNCTIONS } from '../../src/spl/parse/unsupported.js';
import { commandNamed } from '../../src/spl/registry.js';
import { MAX_SEARCH_BYTES } from '../../src/spl/runtime/memory.js';
import { STATS_FUNCTIONS } from '../../src/spl/stats/functions/index.js';
import { MAX_EXACT_NUMBERS } from '../../src/spl/stats/functions/percentiles.js';
import { MAX_GROUPS_OF_ROW } from '../../src/spl/stats/groups.js';
import { MAX_BINS } from '../../src/spl/stats/time-axis.js';
import { mmdb, PLACES } from '../support/mmdb.js';
import { storeWith } from '../support/scratch.js';
import { runQuery } from '../support/spl.js';

const PAGES = ['spl', 'spl-functions', 'spl-macros-and-lookups'].map((name) =>
  readFileSync(new URL(`../../docs/${name}.md`, import.meta.url), 'utf8'),
);
const [COMMANDS_PAGE, FUNCTIONS_PAGE, MACROS_PAGE] = PAGES;

const plain = (text) => text.replace(/\\(?=[\\*<$_|])/g, '').replace(/\s+/g, ' ');
const mebibytes = (bytes) => `${bytes / 2 ** 20} MiB`;
const captures = (text, pattern) => Array.from(text.matchAll(pattern), ([, capture]) => capture);
const blocks = (page, language) => captures(page, new RegExp(`^\`{3}${language}\n(.*?)\n\`{3}$`, 'gms'));
const section = (page, heading) => page.split(`\n${heading}\n`)[1].split(/\n## /)[0];

describe('the page of commands', () => {
  test('has an entry and a link for each command, and for no other', () => {
    const names = COMMANDS.map(({ name }) => name).sort();
    expect(captures(COMMANDS_PAGE, /^### ([a-z]+)$/gm).sort()).toEqual(names);
    expect(captures(COMMANDS_PAGE, /\[([a-z]+)\]\(#\1\)(?=,| \|)/g).sort()).toEqual(names);
  });

  test.each(COMMANDS)('describes $name as its definition does', ({ name, aliases = [], syntax, summary, example }) => {
    const entry = section(COMMANDS_PAGE, `### ${name}`).split('\n### ')[0];
    expect(blocks(entry, 'text').map(plain)).toEqual([syntax]);
    expect(blocks(entry, 'spl')).toEqual([example]);
    for (const text of [summary, ...aliases.map((alias) => `\`${alias}\``)]) expect(plain(entry)).toContain(text);
  });

  test('names what is absent', () => {
    const namesIn = (unsupported) => unsupported.flatMap(([names]) => names.split(' '));
    expect(captures(section(COMMANDS_PAGE, '### Absent commands'), /`(\w+)`/g)).toEqual(namesIn(UNSUPPORTED_COMMANDS));
    expect(namesIn(UNSUPPORTED_COMMANDS).filter(commandNamed)).toEqual([]);
    const row = /^\| Absent functions .*/m.exec(COMMANDS_PAGE)[0];
    for (const name of namesIn(UNSUPPORTED_FUNCTIONS)) expect(row).toContain(`\`${name}\``);
  });

  test.each([
    ['Exact percentiles', MAX_EXACT_NUMBERS],
    ['Exact counts', MAX_SAMPLE_VALUES],
    ['What a search keeps', mebibytes(MAX_SEARCH_BYTES)],
    ['Commands', MAX_COMMANDS],
    ['Bins', MAX_BINS],
    ['Groups', MAX_GROUPS_OF_ROW],
    ['Characters in a computed value', MAX_TEXT_LENGTH],
    ['Values in a computed multivalue', MAX_VALUES],
    ['Levels of subsearches', MAX_SUBSEARCH_DEPTH],
    ['Levels of macros', MAX_MACRO_DEPTH],
    ['Uses of macros', MAX_MACRO_CALLS],
    ['Uses of saved searches', MAX_INCLUDES],
    ['Characters in a query', MAX_QUERY_LENGTH],
    ['Levels of parentheses', MAX_QUERY_DEPTH],
    ['Size of a lookup', mebibytes(MAX_LOOKUP_BYTES)],
    ['Rows of a lookup', MAX_LOOKUP_ROWS],
    ['Cells of a lookup', MAX_LOOKUP_CELLS],
    ['Size of a location', mebibytes(MAX_LOCATION_BYTES)],
    ['Size of an event', mebibytes(MAX_EVENT_BYTES)],
    ['Characters in an indexed', MAX_INDEXED_LENGTH],
  ])('states the limit: %s', (subject, limit) => {
    const rows = section(COMMANDS_PAGE, '## Limits').split('\n');
    const cell = rows.find((row) => row.startsWith(`| ${subject}`)).split('|')[2];
    expect(/[\d,.]+(?: MiB)?/.exec(cell)[0]).toBe(typeof limit === 'number' ? formatCount(limit) : limit);
  });
});

test.each([
  ['## Eval functions', evalFunctions()],
  ['## Stats functions', STATS_FUNCTIONS],
])('"%s" lists what the parser knows', (heading, definitions) => {
  const rows = captures(section(FUNCTIONS_PAGE, heading), /^\| (`.*) \|$/gm);
  expect(rows.map((row) => plain(row).replace(/ Also written `.*/, ''))).toEqual(
    definitions.map(({ syntax, summary }) => `\`${syntax}\` | ${summary}`),
  );
  definitions.forEach(({ aliases = [] }, i) => {
    expect(captures(rows[i].split('Also written')[1] ?? '', /`([a-z_]+)N?`/g)).toEqual(aliases);
  });
});

test('every example runs', { timeout: 120_000 }, async () => {
  const store = storeWith({
    'logidx.toml': blocks(MACROS_PAGE, 'toml')[0],
    'lookups/users.csv': blocks(MACROS_PAGE, 'csv')[0],
    'lookups/city.mmdb': mmdb(PLACES),
    '../app.log': '2026-03-02T00:07:04Z level=error user=alice status=500 bytes=9 duration_ms=5000 login\n',
  });
  await (await open(store)).ingest(`${store}/../app.log`);
  const examples = PAGES.flatMap((page) => blocks(page, 'spl')).flatMap((block) => block.split('\n'));
  expect(examples.length).toBeGreaterThan(COMMANDS.length);
  for (const query of examples) await expect(runQuery(query, { store }), query).resolves.toHaveProperty('rows');
});
