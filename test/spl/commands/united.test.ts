import { expect, test } from 'vitest';
import { open } from '../../../src/index.js';
import { COMMANDS } from '../../../src/spl/commands/index.js';
import { QueryParser } from '../../../src/spl/parse/parse.js';
import { GENERATING_COMMANDS, usualView, WRITING_COMMANDS } from '../../../src/spl/parse/traits.js';
import { writes } from '../../../src/spl/runtime/run.js';
import { zoneNamed } from '../../../src/time/zone.js';
import { asText, storeWith } from '../../support/scratch.js';
import { runQuery } from '../../support/spl.js';
import { gives, refuses } from './table.js';

const LOG = asText(
  ['red', 'blue', 'green', 'blue', 'red'].map((word, i) => `2026-03-14T0${i}:00:00Z ${word} n=${i} starttime=t${i}`),
);

async function found(query, options = {}) {
  const store = storeWith({
    '../app.log': LOG,
    'lookups/extra.csv': 'n\n9\n',
    'logidx.toml':
      '[searches]\ngreens = "green"\nof = "$word$ | stats count"\n[macros]\nauth = "tstats `fast` count from datamodel=Authentication"',
  });
  await (await open(store)).ingest(`${store}/../app.log`);
  const { rows } = await runQuery(query, { store, ...options });
  return rows.map(Object.values).join(' ');
}

const giving = (text) => `[| makeresults | eval x=${JSON.stringify(text)} | return $x]`;

test.each([
  ['| multisearch [search red] [search blue] | table n', '4 3 1 0'],
  ['| multisearch [search red | eval k=1] [search green | eval k=2] | stats count BY k date_hour', '1,0,1 1,4,1 2,2,1'],
  ['| union [search red], [search green] | table n', '4 2 0'],
  ['blue | union [search red] savedsearch:greens | table n', '4 3 2 1 0'],
  ['green | union maxout=1 [search red | sort n] lookup:extra | table n', '2 0 9'],
  ['blue | table n | union [search red] | table n', '3 1 4 0'],
  ['green | append [search red] | stats sum(date_hour)', '6'],
  ['| stats count', '0'],
  ['| append [search red | stats count] | appendcols [| stats count AS none]', '2,0'],
  [`* | stats count BY ${giving('date_mday')}`, '14,5'],
  [`* | timechart ${giving('span=1d')} count | table count`, '5'],
  [`* | bin _time span=${giving('1d')} | stats dc(_time)`, '1'],
  ['* | head [search blue | stats count | return $count] | table n', '4 3'],
  ['* | head [| makeresults | eval limit=1 | table limit] | table n', '4'],
  [`* | where date_hour > ${giving('3')} | table n`, '4'],
  [`| tstats count WHERE [search green | return n] BY _time ${giving('span=1d')} | table count`, '1'],
  [`| inputlookup ${giving('extra')}`, '9'],
  [`| savedsearch of word=${giving('blue')}`, '2'],
  [`| gentimes start=${giving('-2')} | stats count`, '2'],
  [`green | join ${giving('n')} [search * | eval m=n*2] | table m`, '4'],
  [`green | appendpipe [head ${giving('1')}] | table n`, '2 2'],
  [`green | fillnull value=${giving('"a | b"')} m | table m`, 'a | b'],

  ['starttime=03/14/2026:01:00:00 endtime="03/14/2026:03:00:00" | table n', '2 1'],
  ['timeformat="%d.%m.%Y %H" starttime="14.03.2026 03" | table n', '4 3'],
  ['timeformat=%d/%m/%y-%H latest=14/03/26-01 | table n', '0'],
  ['starttimeu=1773450000 endtimeu::1773457200 | table n', '2 1'],
  ['starttime=03/14/2026:01:00:00 searchtimespanhours=1 | table n', '1'],
  ['endtime=03/14/2026:04:00:00 searchtimespanminutes=120 | table n', '3 2'],
  ['"starttime"=t2 | table n', '2'],
  ['starttime=t* | stats count', '5'],
  ['minutesago=1 | stats count', '0'],
  ['monthsago=600 endhoursago=0 | stats count', '5'],
])('%s', async (query, expected) => expect(await found(query)).toBe(expected));

test('united events come oldest first if that is asked for', async () => {
  expect(await found('blue | union [search red] | table n', { oldestFirst: true })).toBe('0 1 3 4');
});

const parser = (now = 0) => {
  const definitions = () => ({ macros: new Map(), searches: new Map([['slow_requests', '* | stats count']]) });
  return new QueryParser({ now, zone: zoneNamed('UTC'), parseTime: () => 0, warn() {}, definitions });
};

test.each([
  ['daysago=2', 'earliest 03-29T12:00'],
  ['startminutesago=5 endminutesago=1', 'earliest 03-31T11:55 latest 03-31T11:59'],
  ['startmonthsago=1', 'earliest 02-28T12:00'],
  ['enddaysago=1 searchtimespanhours=5', 'latest 03-30T12:00 earliest 03-30T07:00'],
  ['searchtimespandays=1', 'earliest 03-30T12:00'],
])('%s counts from now', (query, expected) => {
  const { clause } = parser(Date.parse('2026-03-31T12:00Z') * 1000).query(query).filter;
  const shown = ({ bound, micros }) => `${bound} ${new Date(micros / 1000).toISOString().slice(5, 16)}`;
  expect((clause.operands ?? [clause]).map(shown).join(' ')).toBe(expected);
});

test.each([
  ['starttime=t2', /cannot take "t2".*put the name in quotes/],
  ['hoursago=-1', /whole number of hours/],
  ['daysago=999999999', /whole number of days/],
  ['timeformat=%F starttime=03/14/2026', /The timeformat is "%F"/],
  ['timeformat=%K', /unknown directive/],
  ['starttime=01/02/2026 timeformat=%d/%m/%Y', /only to the times after it/],
  ['searchtimespanhours=1 starttimeu=5', /Put it after/],
  ['| where n=1', /needs rows/],
  ['| outputlookup extra', /needs rows/],
  ['| multisearch [search red]', /needs a search in \[brackets\]/],
  [
    '| tstats `security_content_summariesonly` count from datamodel=Endpoint.Processes | `drop_dm_object_name(x)`',
    /data model.*tag=authentication/,
  ],
  ['| `tstats` count FROM datamodel="Web"', /data model/],
  ['| `auth`', /data model/],
  ['red [| from datamodel:"Web"."Web" | `nope`]', /data model/],
  ['| datamodel Web search', /data model.*tag=/],
  ['| pivot Web Web count(Web)', /data model.*tag=/],
  ['| union datamodel:Web [search red]', /data model/],
  ['"| from datamodel:x" `nope`', /no macro `nope`/],
  ['| from lookup:extra', /Use inputlookup/],
])('refuses %s', async (query, pattern) => {
  const error = await found(query).catch((thrown) => thrown);
  expect(`${error.message} ${error.remedy}`).toMatch(pattern);
});

test.each([
  [`head ${giving('1 | outputlookup stolen')}`, /has a \| outside quotes/],
  [`join ${giving('a [| makeresults]')} [| makeresults]`, /has a \[ outside quotes/],
  [`table ${giving('"a')} " | outputlookup stolen"`, /has a " outside quotes/],
  [`table ${giving('a\\')}"b | outputlookup stolen"`, /has a \\ outside quotes/],
  [`table ${giving('`macro`')}`, /has a ` outside quotes/],
  [`append [| savedsearch ${giving('greens')}]`, /savedsearch needs a search/],
  [`foreach ${giving('a')} [eval b=1]`, /foreach needs a field/],
  ['head [| makeresults count=0]', /gives head its arguments found nothing/],
  [`head ${giving('many')}`, /In the result of a subsearch/],
])('refuses %s', (commands, pattern) => refuses(commands, pattern));

test.each([
  ['k,v / a,1 / b,2', 'k,v / b,3 / c,4 / c,5 / ,6', '', 'k,v / a,1 / b,3 / c,5 / ,6'],
  ['k,v / a,1 / b,2 / a,7', 'k,w / a,3', 'append=t', 'k,v,w / a,,3 / b,2,'],
  ['k,v / a,1', 'k,v / b,2 / b,3', 'append=f', 'k,v / b,3'],
])('outputlookup key_field over %s with %s', async (old, csv, option, expected) => {
  const options = { store: storeWith({ 'lookups/t.csv': old.replaceAll(' / ', '\n') }) };
  await gives(csv, `outputlookup ${option} key_field=k t`, csv, options);
  await gives('x', 'append [| inputlookup t] | fields - x', expected, options);
});

test('outputlookup refuses a key that no row has', () =>
  refuses('outputlookup key_field=b t', /no row has the key_field/, undefined, { store: storeWith() }));

test('a leading stats says why it counts nothing', async () => {
  expect((await runQuery('| stats count')).warnings).toEqual([expect.stringContaining('start with "* |"')]);
});

test.each([
  ['* | collect', true],
  ['* | collect testmode=t', false],
  ['* | appendpipe [collect]', true],
  ['* | fieldformat a=1 | collect', true],
  ['* | map search="search x | collect"', true],
  ['* | map search="search collect"', false],
  ['| tstats count WHERE [search x | collect]', true],
  [`* | collect index=${giving('x')}`, true],
])('%s writes: %s', (query, expected) => expect(writes(parser().query(query))).toBe(expected));

// These take their view from other commands, or are replaced by them.
const INDIRECT = ['fieldformat', 'map', 'metadata', 'savedsearch'];

test.each(COMMANDS.filter(({ name }) => !INDIRECT.includes(name)))('the traits of $name are known', (definition) => {
  const { name, aliases = [], example } = definition;
  const all = ({ filter, steps }) => [...steps, ...(filter?.subsearches ?? []).flatMap(all)];
  const { command } = all(parser().query(example)).find((step) => step.name === name);
  const isGenerating = command.kind === 'generating';
  expect([command.view, isGenerating]).toEqual([usualView(name, isGenerating), GENERATING_COMMANDS.includes(name)]);
  for (const spelling of [name, ...aliases]) expect(WRITING_COMMANDS.includes(spelling)).toBe(command.writes === true);
});

test.each([
  ['strftime(0, "%z %:z %::z %:::z %Ez")', 'Asia/Kolkata', '+0530 +05:30 +05:30:00 +05:30 +330'],
  ['strftime(0, "%:::z")', 'America/New_York', '-05'],
  ['strptime("1970-01-01 00:00:07 +00:00:00 x", "%F %T.%3N %::z x")', 'Asia/Kolkata', '7.000000'],
  ['strptime("1970-01-01 00:00:07,25", "%F %T,%Q")', 'UTC', '7.250000'],
  ['coalesce(strptime("x", "%N"), tonumber(" 1"), tonumber("f ", 16), "none")', 'UTC', 'none'],
])('%s in %s', (expression, tz, expected) => gives('a / 1', `eval a=${expression}`, `a / ${expected}`, { tz }));
