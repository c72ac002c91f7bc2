/** `search --format html`, judged by the text of its file. */

import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serverForFile, TOKEN } from '../server/support.js';
import { logidx, ROOT } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { fillStore, HOSTILE, HOSTILE_FIELD, LONG_VALUE, START } from './support.js';

const server = serverForFile({ prepare: fillStore });

function report(args, options = {}) {
  const ran = logidx(server.cwd, ['search', '--format', 'html', ...args], { env: { LOGIDX_TOKEN: TOKEN }, ...options });
  const [, json = '{}'] = /<script type="application\/json"[^>]*>([^<]*)<\/script>/.exec(ran.stdout) ?? [];
  return { ...ran, ...JSON.parse(json) };
}

const rowsOf = ({ outcome }) => outcome.rows.map(({ fields }) => Object.fromEntries(fields));

test('log text cannot end an element, and the policy allows only the hashes of its own script and style', () => {
  const { status, stdout, sections } = report(['index=odd', '--title', HOSTILE]);
  expect(status).toBe(0);
  expect(rowsOf(sections[0])).toMatchObject([{ body: LONG_VALUE }, { [HOSTILE_FIELD]: HOSTILE }]);
  expect(stdout.match(/<\/?script|<!--|<img/gi)).toEqual(['<script', '</script', '<script', '</script']);
  const [, policy] = /"Content-Security-Policy" content="([^"]+)"/.exec(stdout);
  expect(policy).toMatch(/^default-src 'none'/);
  for (const tag of ['script', 'style']) {
    const [, text] = new RegExp(`<${tag}>([\\s\\S]*?)</${tag}>`).exec(stdout);
    expect(policy.split('; ')).toContain(`${tag}-src 'sha256-${createHash('sha256').update(text).digest('base64')}'`);
  }
});

test('a store, files and a server give the same report of several searches', () => {
  const args = ['n=130 | table n', '--saved', 'by user', '--since', '2026-03-14T02:00', '--until', '2026-03-14T03:00'];
  for (const where of [[], ['--in', 'main.log'], ['--server', server.url]]) {
    const { status, stderr, stdout, sections, tz } = report([...args, ...where]);
    expect([status, tz], stderr).toEqual([0, 'UTC']);
    expect(sections.map(rowsOf)).toEqual([[{ n: '130' }], ['ann', 'bob', 'cy'].map((user) => ({ user, count: 2 }))]);
    const range = { earliest: (START + 2 * 3600_000) * 1000, latest: (START + 3 * 3600_000) * 1000 };
    expect(sections[1]).toMatchObject({
      name: 'by user',
      query: 'index=main error | stats count by user',
      outcome: range,
    });
    expect(stdout).not.toContain(TOKEN);
  }
});

test('a report gives a zone that has no name as its offset, and knows of a range in a later command', () => {
  const { tz, sections } = report(['index=main | search earliest=-2d'], { env: { TZ: 'EST5' } });
  expect([tz, sections[0].outcome.hasInnerRange]).toEqual(['-05:00', true]);
});

test('what is missing from a report is said in it, and by the exit code', () => {
  expect(report(['index=main', '--limit', '5']).sections[0].outcome).toMatchObject({
    hasMore: true,
    rows: { length: 5 },
  });
  expect(report(['index=main absent'])).toMatchObject({ status: 1, sections: [{ outcome: { rows: [], losses: [] } }] });
  const incomplete = { status: 2, sections: [{ outcome: { losses: [{ code: 'INCOMPLETE' }] } }] };
  expect(report(['casualty'])).toMatchObject(incomplete);
  const cut = join(scratch({ 'cut.log.xz': Buffer.from('fd377a585a000004', 'hex') }), 'cut.log.xz');
  expect(report(['*', '--in', 'main.log', '--in', cut])).toMatchObject(incomplete);
  expect(report(['--saved', 'needy', '--saved', 'hourly'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('needy: The saved search "needy" needs who=VALUE'),
    sections: [{ outcome: { error: { code: 'BAD_QUERY' } } }, { outcome: { view: 'timechart' } }],
  });
});

test.each([
  [[`| makeresults count=40000 | eval text="${'x'.repeat(1000)}"`], /more than 32.0 MiB.*\n.*--limit/],
  [['--saved', 'hourlu'], /Did you mean "hourly"/],
  [['error | stast'], /column 9/],
  [['error', '--follow'], /cannot take --follow/],
  [['error', '--saved', 'hourly', '--in', '-'], /read only once/],
  [['--saved', 'hourly', '--format', 'csv'], /Add --format html/],
])('a report that cannot be made is refused, and nothing is written (%#)', (args, message) => {
  expect(report(args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
});

test('search and ingest load nothing of the page or of reports', () => {
  const packs = readdirSync(join(ROOT, 'dist')).filter((name) => name.endsWith('.pack'));
  const hasPageCode = (name) =>
    /function (?:addPage|reportHtml|runReport)\b|trusted-types/.test(readFileSync(join(ROOT, 'dist', name), 'utf8'));
  expect(packs.filter(hasPageCode)).toEqual(['page.pack']);

  const spy = `const fs = require('node:fs'), { readFileSync, writeSync } = fs;
    fs.readFileSync = (path, ...rest) => (writeSync(2, 'read ' + path + '\\n'), readFileSync(path, ...rest));`;
  const cwd = scratch({ 'spy.cjs': spy, 'app.log': '2026-03-14T00:00:00Z error user=bob\n' });
  const reads = (...args) =>
    logidx(cwd, args, { env: { NODE_OPTIONS: '--require ./spy.cjs' } })
      .stderr.match(/(?<=^read .*dist[\\/]).*/gm)
      .join();
  for (const args of [
    ['ingest', 'app.log'],
    ['search', 'error'],
    ['search', '* | stats count by user'],
    ['search', 'error', '--in', 'app.log'],
  ])
    expect(reads(...args), args.join(' ')).not.toContain('page');
  expect(reads('search', 'error', '--format', 'html')).toMatch(/page\.pack.*report\.js/);
});
