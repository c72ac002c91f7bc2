import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { disk } from '../../../src/base/file-system.js';
import { decodeLookup, encodeLookup } from '../../../src/lookups/lookup-csv.js';
import { explain } from '../../../src/search/diagnostics/explain.js';
import { QueryContext } from '../../../src/search/query-context.js';
import { StoreFolder } from '../../../src/store/store-folder.js';
import { storeWith } from '../../support/scratch.js';
import { over, runQuery } from '../../support/spl.js';

const USERS = 'name,team,site\nal,pay,rome\nbo,ops,\nbo,web,oslo\n';
const withUsers = (content = USERS) => ({ store: storeWith({ 'lookups/users.csv': content }) });
const read = async (options, name = 'users') => (await runQuery(`| inputlookup ${name}`, options)).rows;

test.each([
  ['name / al / AL', 'lookup users name', [{ name: 'al', team: 'pay', site: 'rome' }, { name: 'AL' }]],
  ['u / bo', 'lookup users.csv name AS u OUTPUT team AS t, site', [{ u: 'bo', t: ['ops', 'web'], site: 'oslo' }]],
  ['name,team / al,x / cy,x', 'lookup users name OUTPUT team', [{ name: 'al', team: 'pay' }, { name: 'cy' }]],
  [
    'name,team / al,x / al,',
    'lookup users name outputnew team',
    [
      { name: 'al', team: 'x' },
      { name: 'al', team: 'pay' },
    ],
  ],
  ['name,team / bo,web', 'lookup users name team', [{ name: 'bo', team: 'web', site: 'oslo' }]],
  ['name / al / cy', 'lookup users name OUTPUT name', [{ name: 'al' }, {}]],
  [
    'name / bo / al',
    'mvcombine name | lookup users name OUTPUT site',
    [{ name: ['bo', 'al'], site: ['oslo', 'rome'] }],
  ],
  ['a / 1', 'inputlookup users append=true WHERE team=o*', [{ a: '1' }, { name: 'bo', team: 'ops' }]],
  ['name / al / cy', 'search [| inputlookup users | return name]', [{ name: 'al' }]],
  ['k,v / a,1', 'outputlookup new | lookup new k OUTPUT v AS w', [{ k: 'a', v: '1', w: '1' }]],
])('%s | %s', async (csv, commands, rows) => expect(await over(csv, commands, withUsers())).toEqual(rows));

test('inputlookup takes a part of the file, and may append to nothing', async () => {
  expect(await read(withUsers(), 'append=true start=1 max=1 users')).toEqual([{ name: 'bo', team: 'ops' }]);
});

describe('a file as people save it', () => {
  const CLEAN = 'name,note\nal,"x, y"\nzoë,\n';
  const utf16 = Buffer.from(`\ufeff${CLEAN}`, 'utf16le');
  test.each([
    ['clean', CLEAN],
    ['a byte-order mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['CR alone', CLEAN.replaceAll('\n', '\r')],
    ['UTF-16', utf16],
    ['UTF-16, big-endian', Buffer.from(utf16).swap16()],
    ['semicolons', 'name;note\nal;x, y\nzoë;\n'],
    ['tabs', 'name\tnote\nal\tx, y\nzoë\t'],
    ['blank rows', '\n,\nname,note\n\nal,"x, y"\n , \nzoë\n\n'],
    ['spaces', 'name , note\nal , "x, y"\n zoë,\n'],
    ['all quoted', '"name","note"\n"al","x, y"\n"zoë",""\n'],
    ['a last comma', 'name,note\nal,"x, y",\nzoë,,\n'],
    ['empty columns', 'name,note,,\nal,"x, y",,\nzoë,,,\n'],
    ['a title', `Our users\n\n${CLEAN}`],
    ['a title with empty cells', `Our users,\n,\n${CLEAN}`],
    ['a title with a comma over semicolons', 'Users, March\nname;note\nal;x, y\nzoë;\n'],
    ['a named separator', 'sep=;\nname;note\nal;x, y\nzoë;\n'],
  ])('%s', async (_about, content) => {
    expect(await read(withUsers(content))).toEqual([{ name: 'al', note: 'x, y' }, { name: 'zoë' }]);
  });

  test.each([
    [
      'agent\nMozilla (X11; Linux)\nMozilla (Mac; Intel)\n',
      [{ agent: 'Mozilla (X11; Linux)' }, { agent: 'Mozilla (Mac; Intel)' }],
    ],
    ['pattern\na|b\ncurl\n', [{ pattern: 'a|b' }, { pattern: 'curl' }]],
    [',name\n0,al\n', [{ field1: '0', name: 'al' }]],
    ['2025,2026\n1,2\n', [{ 2025: '1', 2026: '2' }]],
    ['a,b\n5" disk,x\n', [{ a: '5" disk', b: 'x' }]],
    ['a,b\n', []],
    ['', []],
  ])('%j', async (content, rows) => expect(await read(withUsers(content))).toEqual(rows));

  test.each([
    [Buffer.from('name\nzoë\n', 'latin1'), 'neither UTF-8'],
    [Buffer.from('name\nal\n', 'utf16le'), 'neither UTF-8'],
    ['a,b\n1,2\n3,4\n5,6,7\n', 'this row has more cells: 5,6,7'],
    ['a,b\n1,"2\n', 'is not CSV'],
  ])('%j is refused', (content, message) => expect(read(withUsers(content))).rejects.toThrow(message));
});

test('a table past the limits is neither read nor written', async () => {
  const options = withUsers(`${Array.from({ length: 10_000 }, (_, i) => `c${i}`)}\n${'1\n'.repeat(1001)}`);
  await expect(read(options)).rejects.toThrow('too large');
  await expect(runQuery('| makeresults count=500001 | outputlookup new', options)).rejects.toThrow('too large');
}, 30_000);

describe('outputlookup', () => {
  test('replaces, appends to and empties a file', async () => {
    const options = withUsers();
    await over('a / 1', 'outputlookup users', options);
    await over('b,a / 2,3', 'outputlookup append=true users.csv', options);
    await over('a', 'outputlookup override_if_empty=false users', options);
    expect(await read(options)).toEqual([{ a: '1' }, { a: '3', b: '2' }]);
    await over('a', 'outputlookup users', options);
    expect(await read(options)).toEqual([]);
    expect(readdirSync(join(options.store, 'lookups'))).toEqual(['users.csv']);
    await over('a', 'outputlookup create_empty=false users', options);
    expect(readdirSync(join(options.store, 'lookups'))).toEqual([]);
  });

  test('loses no rows that others append at the same time', async () => {
    const options = { store: storeWith() };
    await Promise.all([1, 2, 3].map((n) => over(`n / ${n}`, 'outputlookup append=true all', options)));
    expect((await read(options, 'all')).map(({ n }) => n).sort()).toEqual(['1', '2', '3']);
  });

  test('leaves the file alone if the search fails', async () => {
    const options = withUsers();
    await expect(over('a / 1', 'lookup nope a | outputlookup users', options)).rejects.toThrow('no lookup "nope"');
    expect(readFileSync(join(options.store, 'lookups/users.csv'), 'utf8')).toBe(USERS);
  });

  test('keeps formulas as text, and numbers as numbers', async () => {
    const options = withUsers();
    await over('=a / =1+1 / @x / -5', 'outputlookup users', options);
    expect(readFileSync(join(options.store, 'lookups/users.csv'), 'utf8')).toBe(`"'=a"\n"'=1+1"\n"'@x"\n"-5"\n`);
  });

  test('writes what reads back the same', () => {
    const text = (minLength) =>
      fc.string({ unit: fc.constantFrom(...'a1 ,;|\t\n\r"\'=-$é\ufeff'), minLength, maxLength: 4 });
    const value = fc.oneof(fc.constant(undefined), text(0), fc.array(text(0), { minLength: 2, maxLength: 3 }));
    const tables = fc
      .uniqueArray(
        text(1).filter((name) => name.trim() !== ''),
        { minLength: 1, maxLength: 3 },
      )
      .chain((columns) =>
        fc.record({
          columns: fc.constant(columns),
          rows: fc.array(fc.tuple(...columns.map(() => value)).filter((row) => row.some((cell) => cell !== undefined))),
        }),
      );
    fc.assert(
      fc.property(
        tables,
        (table) => void expect(decodeLookup(encodeLookup(table), 'file', expect.unreachable)).toEqual(table),
      ),
      { seed: 5, numRuns: 1000 },
    );
  });
});

describe('a lookup that is missing', () => {
  test('fails lookup, and gives inputlookup no rows', async () => {
    await expect(over('a / 1', 'lookup user a', withUsers())).rejects.toMatchObject({
      remedy: expect.stringContaining('Did you mean "users"'),
    });
    expect(await runQuery('| inputlookup user', withUsers())).toMatchObject({
      rows: [],
      warnings: [expect.stringContaining('no lookup "user"')],
    });
    await expect(read(withUsers(), 'strict=true user')).rejects.toThrow('no lookup');
    await expect(over('a / 1', 'lookup users Name', withUsers())).rejects.toThrow('no column "Name"');
  });

  test('is warned of without running the search', () => {
    const context = QueryContext.open({ store: new StoreFolder(disk, withUsers().store) });
    explain(context, context.parse('[| inputlookup a] | lookup users name | appendpipe [lookup b x] | outputlookup c'));
    expect([...context.warnings].map((text) => /"(\w+)"/.exec(text)[1]).sort()).toEqual(['a', 'b']);
  });
});

describe('no name leads out of the folder', () => {
  test.each(['../secret.csv', '/secret.csv', 'a\\\\b', '..', 'c:x', ''])('%s', async (name) => {
    for (const command of ['inputlookup append=true', 'outputlookup'])
      await expect(over('a / 1', `${command} "${name}"`, withUsers())).rejects.toThrow('cannot be the name');
  });

  test.each([
    ['../../private/secret.csv', 'lookups/secret.csv'],
    ['../private', 'lookups'],
  ])('nor does a link to %s', async (target, link) => {
    const store = storeWith({
      '../private/secret.csv': 'a\nkept\n',
      [link === 'lookups' ? '.keep' : 'lookups/users.csv']: '',
    });
    symlinkSync(target, join(store, link));
    await expect(read({ store }, 'secret')).rejects.toThrow('is a link');
    await expect(over('a / 1', 'outputlookup secret', { store })).rejects.toThrow('is a link');
    expect(readFileSync(join(store, '../private/secret.csv'), 'utf8')).toBe('a\nkept\n');
  });

  test('nor one that leads nowhere yet', async () => {
    const { store } = withUsers();
    for (const name of ['new.csv', 'new.csv.new']) symlinkSync('../../made.csv', join(store, 'lookups', name));
    await over('a / 1', 'outputlookup new', { store });
    expect(existsSync(join(store, '../made.csv'))).toBe(false);
  });
});
