import { describe, expect, test } from 'vitest';
import { COMMANDS } from '../../../src/spl/commands/index.js';
import { QueryParser } from '../../../src/spl/parse/parse.js';
import { requiredFieldsOf } from '../../../src/spl/runtime/run.js';
import { zoneNamed } from '../../../src/time/zone.js';
import { over, runQuery } from '../../support/spl.js';

const r = String.raw;
const parser = () => new QueryParser({ now: 0, zone: zoneNamed('UTC'), parseTime: () => 0, warn() {} });

function makes(csv, commands, ...rows) {
  test(`${csv} | ${commands}`, async () => expect(await over(csv, commands)).toEqual(rows));
}

/** The fields that the commands make of one event's text. */
function finds(raw, commands, fields) {
  test(`${raw} | ${commands}`, async () => {
    const query = `| makeresults | eval _raw="${raw.replace(/["\\]/g, '\\$&')}" | ${commands} | fields - _*`;
    expect((await runQuery(query)).rows).toEqual([fields]);
  });
}

function refuses(commands, words) {
  test(`${commands} is refused`, async () => {
    const error = await over('a / 1', commands).catch((thrown) => thrown);
    expect(error.code).toBe('BAD_QUERY');
    expect(`${error.message} ${error.remedy}`).toContain(words);
  });
}

describe('eval and where', () => {
  makes('a / 1', 'eval low-user=2, "x y"=3, avg(a) = 4, c{}=5, a=null()', {
    'low-user': '2',
    'x y': '3',
    'avg(a)': '4',
    'c{}': '5',
  });
  makes('k,v / cpu,5', 'eval n_{k}=v | table n_*', { n_cpu: '5' });
  makes('a,b / 1,x / 2,', 'where NOT b="x"', { a: '2' });
  refuses('eval b', 'must follow "b"');
  refuses('where a', 'A test is needed');
  refuses('where a=1 a=2', 'Join tests with AND or OR');
  refuses('where a=*', 'use like()');
});

describe('table, fields and rename', () => {
  makes('a,b / 1, / 2,x', 'table b', {}, { b: 'x' });
  makes('a,b,c / 1,2,3', 'fields + a, c*', { a: '1', c: '3' });
  makes('a,_b / 1,2', 'fields - *', { _b: '2' });
  makes('a,b / 1,2', 'fields -a', { b: '2' });
  makes('a,b,c / 1,2,3', 'fields -a -b', { c: '3' });
  makes('a,b / 1,2', 'rename a AS t, b as a t AS "b c"', { a: '2', 'b c': '1' });
  makes('a,xa,_b / 1,2,3', 'rename * AS x*', { xa: '1', xxa: '2', _b: '3' });
  makes('a / 1', 'rename a AS a', { a: '1' });
  refuses('rename a* AS b', 'same number of wildcards');
  refuses('rename a b', 'AS and a new name');

  test('a table of fields that no row has is empty, and says why', async () => {
    expect(await runQuery('| makeresults | table usr')).toMatchObject({
      rows: [],
      warnings: [expect.stringContaining('usr')],
    });
  });

  test.each([
    ['table z b* a', ['z', 'b1', 'b2', 'a']],
    ['fields b2 a', ['b2', 'a']],
    ['rename b2 AS n, b1 AS a | eval c=1, n=2', ['n', 'a', 'c']],
    ['fields - b* | convert num(a) AS n | rex field=a "(?<d>.)"', ['a', 'n', 'd']],
    ['foreach b* [eval n<<MATCHSTR>>=1]', ['a', 'b2', 'b1', 'n1', 'n2']],
  ])('%s has the columns %s', async (commands, columns) => {
    expect((await runQuery(`| makeresults format=csv data="a,b2,b1\n1,2,3" | ${commands}`)).columns).toEqual(columns);
  });
});

describe('rex and regex', () => {
  finds('a|b', r`rex "(?<x>[^\|]+)\|(?<y>\w)"`, { x: 'a', y: 'b' });
  finds('say "hi"', r`rex "\"(?<x>[^\"]*)\""`, { x: 'hi' });
  finds(r`C:\dir`, r`rex "\\\\(?<x>\w+)"`, { x: 'dir' });
  finds('1 2 3', r`rex "(?<n>\d)" max_match=2`, { n: ['1', '2'] });
  finds('id=12', r`rex field=_raw id=(?<n>[0-9]+) offset_field=at`, { n: '12', at: 'n=3-4' });
  finds('b', 'eval x="old" | rex "(?<x>a)?(?<y>b)"', { x: 'old', y: 'b' });
  makes('a / x1 y2', r`makemv a | rex field=a "(?<n>\d)" | table n`, { n: ['1', '2'] });
  makes('a / a-b-c-d', 'rex field=a mode=sed "s/-/+/2"', { a: 'a-b+c-d' });
  makes('a / a/B', r`rex field=a mode=sed "s/(\w)\/(b)/\2\/\1/i s#/#:#g y/aB/xy/"`, { a: 'y:x' });
  makes('a / x / y', 'regex a = "^x"', { a: 'x' });
  makes('a b / x / y', 'regex "a b"!="x"', { 'a b': 'y' });
  makes('a / k=v / k', 'eval _raw=a | regex "k=v" | table a', { a: 'k=v' });
  refuses('rex "a"', 'no named group');
  refuses('rex feild=a "(?<x>a)"', 'Did you mean "field"?');
  refuses('rex mode=sed "s/a/b"', 'not a sed command');
  refuses('rex mode=sed "y/ab/c/"', 'same length');
  refuses('regex a="*x"', 'nothing to repeat');
});

describe('documents', () => {
  const json = '{"a":{"b":12345678901234567890},"c":[{"d":1},{"d":"x"}],"e.f":[true]}';
  const xml = '<?xml version="1.0"?><r><i id="1">a &amp; b</i><i id="2"><![CDATA[<c>]]></i><n><m>3</m></n><e/></r>';
  finds(json, 'spath', { 'a.b': '12345678901234567890', 'c{}.d': ['1', 'x'], 'e.f{}': 'true' });
  finds(json, 'spath a.b | spath path=c{1}.d output=o | spath output=p e.f{0}', {
    'a.b': '12345678901234567890',
    o: 'x',
    p: 'true',
  });
  finds(json, 'spath output=o path=c{} | spath output=p a', {
    o: ['{"d":1}', '{"d":"x"}'],
    p: '{"b":12345678901234567890}',
  });
  finds(json, 'spath output=o c{} | spath input=o | fields d', { d: ['1', 'x'] });
  finds('[{"a":1},{"a":2}]', 'spath', { '{}.a': ['1', '2'] });
  finds('{"a":[1,2],"b":"cut', 'spath output=o a{} | spath', { o: ['1', '2'], 'a{}': ['1', '2'] });
  finds('not json', 'spath | spath a', {});
  finds('{"host":"inner"}', 'eval host="outer" | spath', { host: 'outer', extracted_host: 'inner' });
  finds(xml, 'spath', { 'r.i': ['a & b', '<c>'], 'r.i{@id}': ['1', '2'], 'r.n.m': '3' });
  finds(xml, 'spath output=o r.i{2}{@id} | spath output=p r.n', { o: '2', p: '<m>3</m>' });
  finds('<r><a>1</a><b>cu', 'spath', { 'r.a': '1' });
  finds('at 10:00 <a x="1">1</a> and <b><c>2</c></b>', 'xmlkv', { a: '1', c: '2' });
  finds(json, 'fromjson _raw prefix=j_', {
    j_a: '{"b":12345678901234567890}',
    j_c: ['{"d":1}', '{"d":"x"}'],
    'j_e.f': 'true',
  });
  finds('a=1 b="x y"', 'extract', { a: '1', b: 'x y' });
  finds('user name: al | t:10:20;q:"a|b"|junk', 'kv pairdelim="|;", kvdelim=":"', {
    user_name: 'al',
    t: '10:20',
    q: 'a|b',
  });
  finds('a=1&a=2', 'extract pairdelim="&" mv_add=t', { a: ['1', '2'] });
  refuses('extract access-extractions', 'no named extractions');

  test('a document is read to its end, and deep nesting does no harm', async () => {
    const fieldsOf = async (raw) =>
      (await runQuery(`| makeresults | eval _raw="${raw}" | spath | spath output=o z | table z o`)).rows;
    expect(await fieldsOf(`{\\"a\\":\\"${'x'.repeat(9000)}\\",\\"z\\":1}`)).toEqual([{ z: '1', o: '1' }]);
    expect(await fieldsOf(`<z>1</z>${'<a>'.repeat(100_000)}`)).toEqual([{ z: '1', o: '1' }]);
    expect(await fieldsOf(`${'['.repeat(100_000)}${']'.repeat(100_000)}`)).toEqual([]);
  });
});

describe('values', () => {
  makes('a,b / 1+01:00:05,02:03.5', 'convert dur2sec(a) mstime(b)', { a: '90005', b: '123.5' });
  makes('a,b,c / 1.5m,12 ms,"1,234"', 'convert memk(a), rmunit(b), rmcomma(c)', { a: '1536', b: '12', c: '1234' });
  makes('a,b,c / 5s,x,5s', 'convert auto(*) none(c)', { a: '5', b: 'x', c: '5s' });
  makes('a,b / 10.0.0.1,7', 'convert num(*)', { b: '7' });
  makes('t_a / 1970-01-02', 'convert mktime(t_*) AS s_* timeformat="%F"', { t_a: '1970-01-02', s_a: '86400' });
  makes(
    'a,b / web1,web1 / db,DB',
    'replace web* WITH "site *", db WITH store IN a',
    { a: 'site 1', b: 'web1' },
    { a: 'store', b: 'DB' },
  );
  makes('a,b / x,x', 'replace x WITH "*"', { a: '*', b: '*' });
  makes('a / x', 'strcat a "-" b c | strcat allrequired=t a b d', { a: 'x', c: 'x-' });
  makes(
    'n / -1 / 5 / 99',
    'rangemap field=n low=-5-5 mid=5-9.5 | table range',
    { range: 'low' },
    { range: ['low', 'mid'] },
    { range: 'None' },
  );
  makes('a / x::::y', 'makemv a delim="::" allowempty=t', { a: ['x', '', 'y'] });
  makes('a / x|y|', r`makemv tokenizer="(\w)\|" a`, { a: ['x', 'y'] });
  makes('a / x y z', 'makemv a | mvexpand a limit=2', { a: 'x' }, { a: 'y' });
  makes('a / x y', 'makemv a | nomv a', { a: 'x\ny' });
  makes('a / 1', 'addinfo | table info_m*', { info_min_time: '0.000', info_max_time: '+Infinity' });
  makes('n / 900 / 1000', 'fieldformat n=tostring(n, "commas") | where n>950 | eval m=n+1', { n: '1,000', m: '1001' });
  makes('n,m / 1,2', 'fieldformat n="x".n | fieldformat m="y".m', { n: 'x1', m: 'y2' });
  refuses('convert ctim(a)', 'Did you mean "ctime"?');
  refuses('rangemap field=a low=9-1', 'lower end first');
});

describe('foreach', () => {
  makes('a,b / 1,', "foreach * [eval <<FIELD>>=coalesce('<<FIELD>>', 0)]", { a: '1', b: '0' });
  makes('a,b / 1,2', 'eval t=0 | foreach a b [eval t=t+<<FIELD>> | fields - <<FIELD>>]', { t: '3' });
  makes('x_y / 1', 'foreach *_* fieldstr=F [eval <<MATCHSEG2>>="<<MATCHSEG1>>]F"]', { x_y: '1', y: 'x]x_y' });
  makes('a / 1 / 2', 'foreach a* [search <<FIELD>>=2]', { a: '2' });
  finds('{"n1":1,"n2":2}', 'spath | foreach n* [eval <<FIELD>>=<<FIELD>>*2]', { n1: '2', n2: '4' });
  makes('a / 5 6', 'makemv a | eval t=0 | foreach mode=multivalue a [eval t=t+<<ITEM>>*<<ITER>>] | fields - a', {
    t: '6',
  });
  makes('a / "[1,""x""]"', 'foreach a mode=json_array [eval l=mvappend(l, <<ITEM>>)] | table l', { l: ['1', 'x'] });
  makes('a / "[1]" / y', 'foreach mode=auto_collections a [eval l=<<ITEM>>] | table l', { l: '1' }, { l: 'y' });
  refuses('foreach * [head 1]', 'one row at a time');
  refuses('foreach * [eval x=lowr(1)]', 'Did you mean "lower"?');
  refuses('foreach a [eval x=1', 'never closed');
});

test.each([
  ['eval x=a+b, y=x*c', 'y z', 'a b c z'],
  ['eval {k}=v', 'x', 'k v x'],
  ['where searchmatch("error u=1")', '', '_raw u'],
  ['rename a AS b, p_* AS q_*', 'b q_1', 'a p_1 q_1'],
  ['fields a*', 'ab c _time', '_time ab'],
  ['fields - a', 'a b', 'b'],
  ['rex field=m "(?<x>.)" | spath input=j y', 'x', 'j m x'],
  ['convert ctime(t) AS u | mvexpand m | strcat a "-" b', 'u', 'a m t u'],
  ['foreach a b [eval t=t+<<FIELD>>]', 't', 'a b t'],
  ['foreach mode=multivalue m [eval t=<<ITEM>>+s]', 't', 'm s t'],
  ['table a b', 'a', 'a b'],
])('%s, to give "%s", requires "%s"', (commands, after, required) => {
  const wanted = new Set(after.split(' ').filter(Boolean));
  expect([...requiredFieldsOf(parser().stepsText(commands), wanted)].sort().join(' ')).toBe(required);
});

// These need a store's settings, or expand to other commands, or appear in a subsearch. docs.test.ts runs them.
const NOT_A_PLAIN_STEP = ['savedsearch', 'metadata', 'return'];

test.each(COMMANDS.filter(({ name }) => !NOT_A_PLAIN_STEP.includes(name)))(
  'the example of $name parses',
  ({ name, example }) => {
    expect(
      parser()
        .query(example)
        .steps.map((step) => step.name),
    ).toContain(name);
  },
);
