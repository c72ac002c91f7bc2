import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { logidx } from '../support/cli.js';
import { onPosix } from '../support/posix.js';
import { scratch } from '../support/scratch.js';

const APP = {
  'default/app.conf': '[ui]\nlabel = Gate\n',
  'default/inputs.conf': '[monitor:///var/log/gate]\n',
  'default/props.conf': String.raw`
# The gate's log.
[source::...gate(.\d+)?.log]
sourcetype = acme:gate

[acme:gate]
description = A gate
TIME_FORMAT = %FT%T
SEDCMD-mask = s/pin=\d+/pin=x/
KV_MODE = auto
EXTRACT-head = gate (?<verdict>\w+) (?P<who>\S+) from [[nspaces:addr]] #(?<seq>\d+)
EXTRACT-realm = @(?<realm>.+) in who
REPORT-rest = gate_tail, gate_cells, gate_pairs, absent_one
TRANSFORMS-drop = to_null
FIELDALIAS-a = who AS user \
    addr as src_ip, "seq" ASNEW id
FIELDALIAS-old = verdict AS dropped
EVAL-action = case(verdict="ALLOW", "success", \
   verdict="DENY", "failure")
EVAL-vendor = "default"
EVAL-odd = lookup("x", y)
LOOKUP-1zone = gate_zones net AS src_ip OUTPUTNEW zone
LOOKUP-2kv = gate_kv user OUTPUT risk

[host::web*]
EVAL-vendor = "host"
LOOKUP-3owner = owners zone OUTPUT owner

[source::*/gate.2.log]
EVAL-vendor = "never, since * stops at a slash"

[source::.../gate.2.log]
EVAL-vendor = "source"
`,
  'local/props.conf': '\ufeff[acme:gate]\r\nFIELDALIAS-old =\r\nEVAL-site = "local; #1"\r\n',
  'default/transforms.conf': `
[gate_tail]
REGEX = cells=(.*) pairs=(.*)
FORMAT = cells::$1 pairs::$2

[gate_cells]
SOURCE_KEY = cells
DELIMS = "|"
FIELDS = "door no", empty, "note"

[gate_pairs]
SOURCE_KEY = pairs
DELIMS = ";", ":"
MV_ADD = 1

[to_null]
REGEX = .
DEST_KEY = queue
FORMAT = nullQueue

[gate_zones]
filename = zones.csv
match_type = CIDR(net)
min_matches = 1
default_match = unknown

[owners]
filename = owners.csv.gz
case_sensitive_match = false

[gate_kv]
external_type = kvstore
collection = risks
`,
  'default/macros.conf':
    '[gate]\ndefinition = sourcetype=acme:gate\n[by(1)]\nargs = f\ndefinition = stats count by $f$\n[calc]\ndefinition = 1+1\niseval = 1\n',
  'default/eventtypes.conf':
    '[gate_login]\nsearch = `gate` action=*\n[gate_off]\nsearch = x\n[needs_macro]\nsearch = `elsewhere`\n',
  'local/eventtypes.conf': '[gate_off]\ndisabled = 1\n',
  'default/tags.conf':
    '[eventtype=gate_login]\nauthentication = enabled\nnoise = enabled\n[note=a%7Cb]\npiped = enabled\n',
  'local/tags.conf': '[eventtype=gate_login]\nnoise = disabled\n',
  'default/savedsearches.conf':
    '[Gate - Denied]\nsearch = `gate` action=failure \\\n| `by(user)`\ncron_schedule = * * * * *\n[Model]\nsearch = | pivot a b\n',
  'lookups/zones.csv': 'net,zone\n10.0.0.0/8,Office\n',
  'lookups/owners.csv.gz': gzipSync('zone,owner\noffice,it\n'),
};

function withApp(more = {}) {
  const folder = scratch({
    ...Object.fromEntries(Object.entries(APP).map(([name, text]) => [`TA-gate/${name}`, text])),
    'logs/gate.log':
      '2026-03-14T09:00:00Z gate ALLOW ann@hq from 10.1.2.3 #1 cells=7||"a|b" pairs=k:1; k:2;x y:"3;4"\n',
    'logs/gate.2.log': '2026-03-14T09:00:01Z gate DENY bob from 192.0.2.9 #2 id=own\n',
    ...more,
  });
  const settings = () => readFileSync(join(folder, '.logidx/logidx.toml'), 'utf8');
  return { folder, settings, run: (...args) => logidx(folder, args) };
}

test("an app's definitions apply to stored events, with local over default", () => {
  const { run } = withApp();
  run('ingest', 'logs', '--host', 'web1');
  expect(run('config', 'import', 'TA-gate').status).toBe(0);
  const table = (query) => {
    const { stdout } = run('search', query, '--oldest-first');
    expect(run('search', query, '--oldest-first', '--scan').stdout).toBe(stdout);
    return stdout.trim().split('\n').slice(1);
  };
  expect(table('`gate` | table user realm src_ip id action vendor site zone owner dropped')).toEqual([
    'ann@hq,hq,10.1.2.3,1,success,host,local; #1,Office,it,',
    'bob,,192.0.2.9,own,failure,source,local; #1,unknown,,',
  ]);
  expect(table('tag=piped | eval k=mvjoin(k, "+") | table "door no" empty note k x_y')).toEqual(['7,,a|b,1+2,3;4']);
  expect(table('tag=authentication action=failure | top user')).toEqual(['bob,1,100.000000']);
  expect(table('| savedsearch "Gate - Denied"')).toEqual(['bob,1']);
  expect(run('search', 'tag=noise').stderr).toContain('There is no tag "noise"');
  expect(run('config', 'check')).toMatchObject({ status: 0, stderr: expect.stringContaining('fits no source') });
});

test('it lists all that it leaves out, and a dry run changes nothing', () => {
  const { folder, run, settings } = withApp();
  const { status, stdout } = run('config', 'import', 'TA-gate', '--dry-run');
  expect([status, existsSync(join(folder, '.logidx'))]).toEqual([0, false]);
  const [inPart, leftOut] = stdout.split('Imported in part')[1].split('Not imported');
  expect(inPart).toMatch(/may fit more paths.*\n.*\[Gate - Denied\]\n.*without its schedule/);
  // biome-ignore format: a list
  expect(leftOut.match(/(?<=^ {2}\S.*)\S+$/gm).map((word) => word.replace(/.*[ \\/]/, ''))).toHaveLength(12);
  for (const name of [
    'TIME_FORMAT',
    'SEDCMD-mask',
    'absent_one',
    'to_null',
    'EVAL-odd',
    'LOOKUP-2kv',
    '[gate_kv]',
    '[calc]',
    '[gate_off]',
    '[needs_macro]',
    '[Model]',
    'inputs.conf',
  ])
    expect(leftOut).toContain(name);
  expect(stdout).toContain('Would add TA-gate to');
  expect(run('config', 'import', 'TA-gate').stdout).toContain(
    '5 extractions, 3 aliases, 6 calculated fields, 2 automatic lookups',
  );
  expect(stdout.startsWith(settings())).toBe(true);
});

test("importing again replaces the app's lines, and keeps the user's lines and lookups", () => {
  const own = "# Mine.\n[macros]\ngate = 'DENY' # wins\n";
  const { folder, run, settings } = withApp({ '.logidx/logidx.toml': own, '.logidx/lookups/zones.csv': 'net,zone\n' });
  run('ingest', 'logs');
  expect(run('config', 'import', 'TA-gate').stdout).toMatch(/zones.csv\n.*another file of this name, which is kept/);
  const later = '\n[eventtypes]\nmine = "ann"\n';
  const first = settings() + later;
  writeFileSync(join(folder, '.logidx/logidx.toml'), first);
  run('config', 'import', 'TA-gate');
  expect([settings(), first.startsWith(own)]).toEqual([first, true]);
  writeFileSync(join(folder, 'TA-gate/local/props.conf'), '[acme:gate]\nEVAL-site = "new"\n');
  run('config', 'import', 'TA-gate');
  expect(run('search', '`gate` OR eventtype=mine | stats count BY site zone').stdout).toBe(
    'site,zone,count\nnew,unknown,2\n',
  );
  expect(run('search', '`gate`', '-c').stdout).toBe('1\n');
});

test.each([
  ['absent', {}, /There is no folder at absent/],
  ['logs', {}, /logs has no props.conf/],
  ['TA-gate', { '.logidx/logidx.toml': 'oops' }, /line 1/],
  ['TA-gate', { '.logidx/logidx.toml': '[app.TA-gate.macros]\na = "b"' }, /outside the comments/],
])('it refuses %s with a remedy, and writes nothing: %#', (path, more, message) => {
  const { folder, run } = withApp(more);
  expect(run('config', 'import', path)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(existsSync(join(folder, '.logidx/lookups'))).toBe(false);
});

onPosix('a link among the lookups is not followed, and control characters are spelt out', () => {
  const { folder, run } = withApp({ 'secret.csv': 'a\nb\n', 'TA-gate/local/macros.conf': '[x\x1b[2J]\niseval=1' });
  symlinkSync(join(folder, 'secret.csv'), join(folder, 'TA-gate/lookups/link.csv'));
  expect(run('config', 'import', 'TA-gate').stdout).not.toContain('\x1b');
  expect(readdirSync(join(folder, '.logidx/lookups')).sort()).toEqual(['owners.csv', 'zones.csv']);
});

test('a setting goes only to the events of its own stanza, and yields to one of its name in a stanza that wins', () => {
  const folder = scratch({
    'logs/gate.log': '2026-03-14T09:00:00Z a=1 b=2 user=bob\n',
    'logs/other.log': '2026-03-14T09:00:01Z a=3 b=4 user=ann\n',
    'app/default/props.conf': [
      '[default]\nFIELDALIAS-u = a AS who\nEXTRACT-x = b=(?<digit>\\d)',
      '[gate] # the gate\nEVAL-user = "x"\nFIELDALIAS-u = b AS owner\nEXTRACT-x =\nREPORT-r = pairs, off',
      '[unclosed\nEVAL-user = "y"\n[]\nEVAL-user = "z"',
    ].join('\n'),
    'app/default/transforms.conf':
      '[pairs]\nDELIMS = " ", "="\nCLEAN_KEYS = false\n[off]\nREGEX = (?<off>.)\ndisabled = 1',
  });
  logidx(folder, ['ingest', 'logs/gate.log', '--sourcetype', 'gate']);
  logidx(folder, ['ingest', 'logs/other.log']);
  const { stdout } = logidx(folder, ['config', 'import', 'app/default']);
  expect(stdout).toMatch(/^Added app to .*ignores its CLEAN_KEYS.*no \[off\] that is enabled.*line 9\n.*line 12\n/s);
  expect(logidx(folder, ['search', '* | table user who owner digit off', '--oldest-first']).stdout).toBe(
    'user,who,owner,digit,off\nx,,2,,\nann,3,,4,\n',
  );
  expect(logidx(folder, ['config', 'import', 'app']).stdout).toMatch(/^Replaced app in /);
});
