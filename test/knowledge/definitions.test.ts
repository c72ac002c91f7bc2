import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { open } from '../../src/index.js';
import { logidx, ROOT } from '../support/cli.js';
import { asText, collect, scratch } from '../support/scratch.js';

const LINES = [
  'n=1 who=ann code=200 ip=10.1.2.3 path=/api/cart',
  'n=2 who=Bob code=503 ip=192.0.2.9 user=own tag=v1',
  'n=3 code=500 user=own list=a:1/b:2/a:3',
].map((line, i) => `2026-03-14T09:00:0${i}Z ${line}`);

/** `rows` gives a table as `a b / c d`, with `-` for a null, and checks that a scan gives the same. */
async function withSettings(settings, lookups = {}, lines = LINES) {
  const files = Object.entries(lookups).map(([name, text]) => [`.logidx/lookups/${name}.csv`, text]);
  const folder = scratch({ 'app.log': asText(lines), ...Object.fromEntries(files) });
  const store = await open(join(folder, '.logidx'));
  await store.ingest(join(folder, 'app.log'), { host: 'web1', sourcetype: 'app' });
  writeFileSync(join(folder, '.logidx/logidx.toml'), settings);
  const rows = async (query, fields = 'n') => {
    const [indexed, scanned] = await Promise.all(
      [false, true].map((scan) => collect(store.search(`${query} | table n ${fields}`, { scan, oldestFirst: true }))),
    );
    expect(indexed).toEqual(scanned);
    return indexed
      .map((row) =>
        fields
          .split(' ')
          .map((name) => String(row[name] ?? '-'))
          .join(' '),
      )
      .join(' / ');
  };
  return { folder, store, rows, run: (...args) => logidx(folder, args) };
}

test("rules apply in Splunk's order, whatever their order in the file", async () => {
  const { rows } = await withSettings(
    String.raw`
    [tags]
    paged = "eventtype=on_call"
    [eventtypes]
    on_call = "team=ops"
    [[fields]]
    lookup = ["names key OUTPUT person", "teams person OUTPUT team"]
    eval = { key = 'upper(second)', blind = 'key' }
    alias = { first = "part", second = "first" }
    [[extract]]
    regex = 'who=(?<part>\w\w)'`,
    { names: 'key,person\nAN,Ann\n', teams: 'person,team\nAnn,ops\n' },
  );
  expect(await rows('tag=paged', 'n key blind team eventtype tag')).toBe('1 AN - ops on_call paged');
});

test('an alias replaces or removes a field, unless it is told not to', async () => {
  const alias = '[[fields]]\nalias = { user = "who" }\n';
  expect(await (await withSettings(alias)).rows('*', 'user')).toBe('ann / Bob / -');
  expect(await (await withSettings(`${alias}overwrite = false`)).rows('*', 'user')).toBe('ann / own / own');
  const { store } = await withSettings(alias);
  expect((await collect(store.search('*'))).map(({ user }) => user)).toEqual([undefined, 'Bob', 'ann']);
});

test.each([
  ['sourcetype = ["x", "AP*"]', '1 / 2 / 3'],
  ['source = "*app.log"\nhost = "db*"', ''],
  ["source_regex = '/app\\.log$'", '1 / 2 / 3'],
  ["source_regex = '^app'", ''],
  ['where = "code>=500 NOT Bob"', '3'],
])('the scope %s', async (scope, numbers) => {
  expect(await (await withSettings(`[[fields]]\n${scope}\neval = { hit = '"yes"' }`)).rows('hit=yes')).toBe(numbers);
});

test('an extraction can read a field, repeat, and take names from the text', async () => {
  const rule = (more) => `[[extract]]\nfield = "list"\nregex = '(\\w):(\\d)'\n${more}`;
  const { rows, store } = await withSettings(rule('format = \'$1::$2 kind::"a list"\''));
  expect(await rows('b=2', 'n a kind')).toBe('3 1 a list');
  expect((await collect(store.search('n=3')))[0]).toMatchObject({ a: '1', b: '2' });
  expect(await (await withSettings(rule("format = 'all::$2'\nrepeat = true"))).rows('all=3', 'all')).toBe('1,2,3');
});

test('lookups match by wildcard, by subnet or in any case, in a search and automatically', async () => {
  const { rows } = await withSettings(
    `[lookups.zones]
    file = "nets.csv"
    cidr = "net"
    default = "outside"
    [lookups.pages]
    wildcard = "path"
    [lookups.first_page]
    file = "pages"
    wildcard = "path"
    max_matches = 1
    [lookups.people]
    ignore_case = true
    [[fields]]
    lookup = "zones net AS ip"`,
    {
      nets: 'net,zone\n10.0.0.0/8,office\n10.1.2.3,desk\n2001:db8::/32,six\n',
      pages: 'path,code,kind\n/api/*,200,api\n*cart,200,cart\n*,404,lost\n/API/*,200,shout\n',
      people: 'who,team\nBOB,ops\n',
    },
  );
  expect(await rows('*', 'zone')).toBe('office,desk / outside / -');
  expect([await rows('zone=office'), await rows('zone=outside')]).toEqual(['1', '2']);
  expect(await rows('n=1 | lookup pages path code OUTPUT kind', 'kind')).toBe('api,cart');
  expect(await rows('n=1 | lookup first_page path OUTPUT kind', 'kind')).toBe('api');
  expect(await rows('* | lookup people who', 'team')).toBe('- / ops / -');
  expect(await rows('| inputlookup zones', 'zone')).toBe('office / desk / six');
});

test('event types and tags take wildcards and macros, and an event keeps its own tag', async () => {
  const { rows, store } = await withSettings(`
    macros = { faults = "code>=500" }
    eventtypes = { fault = "\`faults\`", fault_of_bob = "eventtype=fault bob" }
    tags = { bad = "eventtype=fault", web = ["host=web1"] }`);
  expect(await rows('eventtype=fault*', 'n eventtype tag')).toBe('2 fault,fault_of_bob v1,bad,web / 3 fault bad,web');
  expect([await rows('tag=bad'), await rows('tag=v1'), await rows('NOT tag=bad')]).toEqual(['2 / 3', '2', '1']);
  expect([await rows('tag::host=web'), await rows('tag::host=bad'), await rows('tag::eventtype=bad')]).toEqual([
    '1 / 2 / 3',
    '',
    '2 / 3',
  ]);
  expect((await collect(store.search('n=3')))[0]).not.toHaveProperty('eventtype');
});

test('a definition can exclude an event type or a tag, and can name an own tag', async () => {
  const { rows } = await withSettings(`
    eventtypes = { bad = "code=500", good = "n=* eventtype!=bad", plain = "n=* tag!=v1", first = "tag=v1" }`);
  expect(await rows('*', 'eventtype')).toBe('good,plain / good,first / bad,plain');
  expect(await rows('eventtype=good')).toBe('1 / 2');
});

test.each(['eventtype', 'tag'])('a key named extracted_%s can be searched, and is not that label', async (label) => {
  const key = `extracted_${label}`;
  const events = [{ [key]: 'key' }, { [label]: 'own' }, { [label]: 'own', [key]: 'key' }, {}];
  const lines = events.map((event, i) => JSON.stringify({ time: `2026-03-14T09:00:0${i}Z`, n: i + 1, ...event }));
  const { rows } = await withSettings('eventtypes = { any = "n=*" }\ntags = { any = "n=*" }', {}, lines);
  expect(await rows('*', `${key} ${label}`)).toBe('key any / own own,any / key own,any / - any');
  const found = (...tests) => Promise.all(tests.map((test) => rows(test)));
  expect(await found(`${key}=key`, `${key}=own`, `NOT ${key}=*`)).toEqual(['1 / 3', '2', '4']);
  expect(await found(`${label}=key`, `${label}=own`, `${label}=any`)).toEqual(['', '2 / 3', '1 / 2 / 3 / 4']);
});

test('explain mentions a built-in rule only where it can keep a log that lacks the words', async () => {
  const { run } = await withSettings('[[fields]]\nsource = "*app*"\neval = { size = "len(who)" }');
  const explained = (query) => run('explain', query).stdout;
  expect(explained('error user=bob')).toContain('Skips buckets without: error AND bob\n');
  expect(explained('error user=bob')).not.toContain('rule');
  expect(explained('user=root')).toContain('Logs are also kept where a built-in rule may work out: user\n');
  expect(explained('size=3')).toContain('3 OR a rule for size');
});

test('an unknown event type or tag is named, unless events have it as their own field', async () => {
  const { run } = await withSettings('[eventtypes]\nfault = "code>=500"');
  expect(run('search', 'eventtype=falt').stderr).toContain('There is no event type "falt". Did you mean "fault"?');
  for (const query of [
    'NOT tag=nope',
    'tag=nope OR ann',
    '* | search tag=nope',
    'tag=nope | stats count',
    '[search tag=nope]',
  ])
    expect(run('search', query).stderr, query).toContain('There is no tag "nope"');
  expect(run('search', 'tag=v1')).toMatchObject({ status: 0, stderr: expect.not.stringContaining('no tag') });
  expect(run('search', 'eventtype=fault', '--in', 'app.log', '-c').stdout).toBe('2\n');
});

test.each([
  [
    '[eventtypes]\na = "eventtype=b"\nb = "x eventtype=a"',
    'eventtype=a',
    /line \d: "a" is defined by itself: a > b > a/,
  ],
  ['[eventtypes]\n\na = "x | head"', 'eventtype=a', /line 3: "a" must be a search clause/],
  ['[[fields]]\n[[fields]]\n[fields.eval]\nx = "1"\ny = "frob(1)"', 'y=1', /line 5: There is no function "frob"/],
  ['[[fields]]\neval.host = "who"', 'x=1', /line 2: "host" is a default field/],
  ['[[fields]]\neval.x = "random()"', 'x=1', /the same value each time/],
  ['[[fields]]\naliases = 1', 'x=1', /line 2: "aliases" is not a setting.*\nDid you mean "alias"/],
  ['[[fields]]\nalias.a.b = "c"', 'x=1', /A name with a dot in it needs quotes/],
  [
    `[eventtypes]\ne0 = "x"\n${Array.from({ length: 15 }, (_, i) => `e${i + 1} = "eventtype=e${i} eventtype=e${i}"`).join('\n')}`,
    'eventtype=e15',
    /more than 10,000 times/,
  ],
])('a search and a check both name a bad definition: %#', async (settings, query, message) => {
  const { run } = await withSettings(settings);
  for (const args of [
    ['search', query],
    ['config', 'check'],
  ])
    expect(run(...args)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test('a check names the rules that fit no source', async () => {
  const { folder, run } = await withSettings(
    '[[source]]\npath = "app (1).log"\nhost = "copy"\n[[source]]\npath = "ap.log"\n[[fields]]\nsourcetype = "apps"\n[[fields]]\nhost = "copy"',
  );
  writeFileSync(join(folder, 'app (1).log'), 'other\n');
  run('ingest', 'app (1).log');
  const { status, stdout, stderr } = run('config', 'check');
  expect([status, stdout]).toEqual([0, '.logidx/logidx.toml is valid, with 2 warnings.\n'.replace('/', join('/'))]);
  expect(stderr).toMatch(
    /line 5: path = "ap.log" fits no source.*\n.*line 6: this rule fits no source: no event has sourcetype=apps/,
  );
});

test("the manual's example narrows through the index, and reads an alias as a column", () => {
  const folder = scratch();
  cpSync(join(ROOT, 'sample-logs'), join(folder, 'logs'), { recursive: true });
  logidx(folder, ['ingest', 'logs']);
  const manual = readFileSync(join(ROOT, 'docs/knowledge.md'), 'utf8');
  const blocks = (kind) =>
    Array.from(manual.matchAll(new RegExp(`\`\`\`${kind}\n([^]*?)\`\`\``, 'g')), ([, text]) => text);
  writeFileSync(join(folder, '.logidx/logidx.toml'), blocks('toml').join('\n'));
  mkdirSync(join(folder, '.logidx/lookups'));
  for (const name of ['users', 'networks'])
    writeFileSync(join(folder, `.logidx/lookups/${name}.csv`), 'name,network,team\nbob,10.0.0.0/8,pay\n');
  const stats = (query) =>
    JSON.parse(logidx(folder, ['search', query, '--stats', 'json']).stderr.trim().split('\n').at(-1));
  for (const query of blocks('spl').join('').trim().split('\n'))
    expect(stats(query).events.matched, query).toBeGreaterThan(0);
  for (const query of ['order_id=482113', 'team=pay', 'tag=outage order_id=482113'])
    expect(stats(query).buckets.skippedByFilter, query).toBeGreaterThan(10);
  const [alias, original] = ['order_id', 'order'].map((field) => stats(`source=*shop* | stats dc(${field})`).bytesRead);
  expect(alias).toBe(original);
  expect(logidx(folder, ['config', 'check']).stdout).toMatch(/is valid\.$/m);
});

test('the built-in declarations are valid settings, which never replace a field', () => {
  const folder = join(ROOT, 'src/knowledge/built-in');
  for (const name of readdirSync(folder)) {
    const text = readFileSync(join(folder, name), 'utf8');
    expect(logidx(scratch({ '.logidx/logidx.toml': text }), ['config', 'check']), name).toMatchObject({
      status: 0,
      stderr: '',
    });
    expect(text.match(/^overwrite = false/gm)?.length, name).toBe(text.match(/^\[\[fields\]\]/gm)?.length);
  }
  expect(logidx(scratch(), ['config', 'built-in']).stdout).toContain('"aws:cloudtrail" = ');
});

test('each command that names a field gets it, although it exists only where it is named', async () => {
  const { store } = await withSettings('[tags]\nt = "ann"', { other: 'n,tag\n1,lost\n' });
  const made = '| makeresults | eval tag="t" |';
  for (const [query, field = 'tag'] of [
    [`${made} join tag [search *] | table who`, 'who'],
    ['| makeresults | eval n=1 | join left=L right=R where L.n=R.n [search *] | table R.tag', 'R.tag'],
    ['ann | map search="| makeresults | eval x=\\"$tag$\\""', 'x'],
    ['ann | transpose header_field=tag', 't'],
    ['ann | untable tag k v'],
    ...['mvcombine', 'fillnull', 'filldown', 'nomv', 'makemv', 'lookup other n OUTPUTNEW'].map((command) => [
      `ann | ${command} tag`,
    ]),
  ]) {
    const [row] = await collect(store.search(query));
    expect(row?.[field], query).toEqual(['tag', 'x', 'R.tag'].includes(field) ? 't' : expect.any(String));
  }
});
