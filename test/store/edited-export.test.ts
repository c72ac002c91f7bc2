import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportEvents } from '../../src/admin/export.js';
import { Selection } from '../../src/admin/selection.js';
import { importStore } from '../../src/admin/share/import.js';
import { open } from '../../src/index.js';
import { BuildPool } from '../../src/store/write/build-pool.js';
import { IndexWriter } from '../../src/store/write/index-writer.js';
import { slicesIn } from '../support/journal-text.js';
import { commandsIn } from '../support/life-cycle.js';
import { collect, scratch } from '../support/scratch.js';

const REDACT = String.raw`rex mode=sed "s/hunter\d/XXX/g"`;
const STREAM = { sourceId: 'a', source: '/home/mallory/app.log', host: 'vault7', sourcetype: 'topsecret' };
const EVENTS = [
  [
    'login user=bob password=hunter2',
    {
      fields: [
        ['region', 'atlantis'],
        ['url', '/in?p=hunter2'],
      ],
    },
  ],
  ['logout user=eve', {}],
  ['ann,hunter2', { table: { columns: ['name', 'hunter2'], delimiter: ',' } }],
];

async function source() {
  const folder = scratch();
  const store = await open(join(folder, 'store'));
  const writer = await IndexWriter.open(store.folder, 'main', {
    role: 'server',
    pool: new BuildPool(store.folder.files),
  });
  for (const [i, [text, more]] of EVENTS.entries()) {
    writer.begin();
    writer.add(Buffer.from(text), 0, text.length, (1000 + i) * 1e6, 0, i + 1, { ...STREAM, ...more });
    writer.end();
  }
  await writer.finish();
  await writer.release();
  return { folder, store, tar: join(folder, 'out.tar') };
}

/** Exports, and imports into a new store. `inside` is all that the file holds, with its journals inflated. */
async function exported(query) {
  const { folder, store, tar } = await source();
  const selection = await Selection.of({ store: store.folder }, { query }, true);
  const count = await exportEvents(selection, tar);
  const other = await open(join(folder, 'other'));
  await importStore(other.folder, tar);
  const bytes = readFileSync(tar);
  const slices = slicesIn(bytes).map(({ text, streams }) => `${Buffer.from(text)}${JSON.stringify(streams)}`);
  expect(slices).not.toEqual([]);
  const rows = (query) => collect(other.search(query, { oldestFirst: true }));
  const terms = (await rows('| walklex index=main')).map(({ term }) => term);
  return { count, rows, warnings: selection.warnings, inside: [bytes, ...slices, ...terms].join('\n') };
}

test('text that is taken out of _raw is nowhere in the file, nor in a field or a header', async () => {
  const { rows, inside, warnings } = await exported(
    String.raw`* | rex "password=(?<pw>\S+)" | eval old=_raw | ${REDACT}`,
  );
  expect(inside).toContain('atlantis');
  expect(inside).not.toContain('hunter');
  expect(await rows('* | table _raw password region name')).toEqual([
    { _raw: 'login user=bob password=XXX', password: 'XXX', region: 'atlantis' },
    { _raw: 'logout user=eve' },
    { _raw: 'ann,XXX', name: 'ann' },
  ]);
  expect(warnings.join()).toMatch(/url is left out.*pw is left out/);
});

test('default and indexed fields go as the commands left them', async () => {
  const { count, rows, inside } = await exported(
    '* | eval host="web", source=replace(source, "mallory", "me"), _time=_time+0.5, ticket="INC1" | rename url as link' +
      ' | fields - sourcetype region | where _time < 1002',
  );
  expect(inside).not.toMatch(/vault7|mallory|topsecret|atlantis|region/);
  expect(count).toBe(2);
  const alike = { host: 'web', source: '/home/me/app.log', ticket: 'INC1' };
  expect(await rows('host=web ticket=INC1 | eval t=_time | table t host source ticket url link')).toEqual([
    { ...alike, t: '1000.5', link: '/in?p=hunter2' },
    { ...alike, t: '1001.5' },
  ]);
});

test('a field may be changed along with its text, and may be long', async () => {
  const { rows, inside } = await exported(`login | ${REDACT} | eval password="gone", long=printf("%70000d", 1)`);
  expect(inside).not.toContain('hunter');
  expect(await rows('password=gone | eval n=len(long) | table n')).toEqual([{ n: '70000' }]);
});

test('what an event cannot carry is refused, and nothing is written', async () => {
  const { store, tar } = await source();
  for (const [commands, problem] of [
    ['eval password="XXX"', 'changes the field password, whose value would still be'],
    ['fields - password', 'removes the field password'],
    ['rename name as who', 'removes the field name'],
    ['fields - _raw', 'removes _raw'],
    ['fields - _time', 'removes _time'],
    ['eval _time="noon"', 'not a time'],
    ['eval index="other"', 'changes index'],
    ['eval host=split("a b", " ")', 'several values'],
    ['eval _raw=split(_raw, " ") | mvexpand _raw', 'several different rows'],
  ]) {
    await expect(
      exportEvents(await Selection.of({ store: store.folder }, { query: `* | ${commands}` }, true), tar),
    ).rejects.toThrow(problem);
  }
  expect(
    await exportEvents(await Selection.of({ store: store.folder }, { query: '* | eval x=1 | where x=2' }, true), tar),
  ).toBe(0);
  expect(existsSync(tar)).toBe(false);
});

test('an edited event is the same event to an import, which says that it differs', async () => {
  const { folder } = await source();
  const { run, ok, found } = commandsIn(folder, { LOGIDX_DATA: 'store' });
  ok('export', `* | ${REDACT} | eval _time=_time+86400`, '-o', 'out.tar');
  expect(run('import', 'out.tar')).toMatchObject({
    stdout: 'Imported 0 events; the store had 3 already.\n',
    stderr: expect.stringContaining('in another form'),
  });
  expect(found()).toEqual(EVENTS.map(([text]) => text));
  ok('import', 'out.tar', '--index', 'ticket');
  expect(run('import', 'out.tar', '--index', 'ticket')).toMatchObject({
    stdout: expect.stringContaining('had 3'),
    stderr: '',
  });
});
