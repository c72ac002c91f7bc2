/** Files that change. In each scenario, every line written must be indexed exactly once. */

import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, test } from 'vitest';
import { open } from '../../src/index.js';
import { PATIENCE } from '../support/cli.js';
import { needsPosix } from '../support/posix.js';
import { allRaw, asText, collect, logLines } from '../support/scratch.js';

/** `sees` checks the store: after a plain run, or once a follower has caught up and a plain run has added nothing. */
async function world(follows, { expect, onTestFinished }) {
  // The tests mostly wait, so they run side by side, and `scratch` could not tell whose folder this is.
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'logidx-test-')));
  const logs = join(folder, 'logs');
  fs.mkdirSync(logs);
  const store = await open(join(folder, 'store'));
  const stop = new AbortController();
  const at = (name) => join(logs, name);
  let follower;
  let last;
  const it = {
    at,
    store,
    expect,
    root: logs,
    notices: [],
    write: (name, lines) => fs.writeFileSync(at(name), Array.isArray(lines) ? asText(lines) : lines),
    append: (name, lines) => fs.appendFileSync(at(name), Array.isArray(lines) ? asText(lines) : lines),
    move: (from, to) => fs.renameSync(at(from), at(to)),
    async sees(...lines) {
      last = lines.flat().sort();
      const onNotice = (notice) => it.notices.push(notice);
      if (follows) follower ??= store.ingest(it.root, { follow: true, signal: stop.signal, onNotice });
      else await store.ingest(it.root, { onNotice });
      await expect.poll(() => allRaw(store), follows ? PATIENCE : { timeout: 1000 }).toEqual(last);
    },
    async end() {
      stop.abort();
      await follower;
      await store.ingest(it.root);
      expect(await allRaw(store)).toEqual(last);
    },
  };
  onTestFinished(async () => {
    stop.abort();
    await follower;
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  });
  return it;
}

const [a, b, c, d] = [0, 200, 400, 600].map((from) => logLines('app', from, 150));
const TRACE = ['2026-03-14T09:00:00.000Z ERROR boom', 'java.lang.Error: x', '\tat A.b(A.java:1)', '\tat C.d(C.java:2)'];
const docker = (log) => JSON.stringify({ log, stream: 'stdout', time: '2026-03-14T09:00:00.000000001Z' });

const SCENARIOS = {
  async 'a scrap of a line that happens to start other logs'({ write, append, sees, at }) {
    write('app.log', a);
    await sees(a);
    write('app.pid', '2026');
    await sees(a, '2026');
    write('other.log', c);
    append('app.log', b);
    await sees(a, b, c, '2026');
    fs.rmSync(at('app.pid'));
    write('app.log.gz', gzipSync(asText(a)));
    append('app.log', d);
    await sees(a, b, c, d, '2026');
  },
  async 'nothing changed, even after touch'({ write, sees, at }) {
    write('app.log', a);
    await sees(a);
    fs.utimesSync(at('app.log'), new Date(), new Date(Date.now() + 5000));
    await sees(a);
  },
  async 'appended lines, some like earlier ones'({ write, append, sees }) {
    write('app.log', a);
    await sees(a);
    append('app.log', [a[149], a[149], a[0], ...b]);
    await sees(a, a[149], a[149], a[0], b);
  },
  async 'rotation by rename, with the writer still on the old file'({ write, append, move, sees }) {
    write('app.log', a);
    await sees(a);
    append('app.log', b);
    move('app.log', 'app.log.1');
    write('app.log', c);
    await sees(a, b, c);
    append('app.log.1', d);
    await sees(a, b, c, d);
  },
  async 'rotation of a file that was named by itself'(it) {
    it.root = it.at('app.log');
    it.write('app.log', a);
    await it.sees(a);
    it.append('app.log', b);
    it.move('app.log', 'app.log.1');
    it.write('app.log', c);
    await it.sees(a, b, c);
  },
  async 'the same lines written anew after a rotation'({ write, move, sees, at }) {
    write('app.log', a);
    fs.utimesSync(at('app.log'), 1e9, 1e9);
    await sees(a);
    move('app.log', 'app.log.1');
    write('app.log', a);
    await sees(a, a);
  },
  async 'several rotations between looks'({ write, append, move, sees }) {
    write('app.log', a.slice(0, 70));
    await sees(a.slice(0, 70));
    append('app.log', a.slice(70));
    move('app.log', 'app.log.3');
    for (const [name, lines] of Object.entries({ 'app.log.2': b, 'app.log.1': c, 'app.log': d })) write(name, lines);
    await sees(a, b, c, d);
  },
  async copytruncate({ write, append, sees, at }) {
    write('app.log', a);
    await sees(a);
    append('app.log', b);
    fs.copyFileSync(at('app.log'), at('app.log.1'));
    await sees(a, b);
    fs.truncateSync(at('app.log'));
    append('app.log', c);
    await sees(a, b, c);
  },
  async 'truncated, and grown past the old offset'({ write, sees }) {
    write('app.log', a);
    await sees(a);
    write('app.log', [...b, ...c]);
    await sees(a, b, c);
  },
  async 'a hole of NULs after copytruncate'({ write, append, sees, at }) {
    write('app.log', a);
    await sees(a);
    fs.truncateSync(at('app.log'));
    fs.truncateSync(at('app.log'), 20_000_000);
    append('app.log', b);
    await sees(a, b);
  },
  async 'rotated and gzipped with lines unread'({ write, sees, at }) {
    write('app.log', a);
    await sees(a);
    write('app.log.2.gz', gzipSync(asText([...a, ...b])));
    fs.rmSync(at('app.log'));
    await sees(a, b);
  },
  async 'a gzip that is still being written'({ write, append, sees }) {
    const rest = gzipSync(asText(b));
    write('app.log.gz', Buffer.concat([gzipSync(asText(a)), rest.subarray(0, 12)]));
    await sees(a);
    append('app.log.gz', rest.subarray(12));
    await sees(a, b);
  },
  async 'another file with the same inode, name and size'({ write, sees }) {
    write('app.log', b);
    await sees(b);
    write('app.log', c);
    await sees(b, c);
  },
  async 'a longer copy with a new inode'({ write, move, sees }) {
    write('app.log', a);
    await sees(a);
    write('../incoming', [...a, ...b]);
    move('../incoming', 'app.log');
    await sees(a, b);
  },
  async 'an empty file that grows'({ write, append, sees, notices, expect }) {
    write('app.log', '');
    await sees();
    append('app.log', a.slice(0, 1));
    await sees(a[0]);
    append('app.log', [...a.slice(1), ...b]);
    await sees(a, b);
    expect(notices).toEqual([]);
  },
  async 'two files with only the same long header, and then different rows'({ write, append, sees }) {
    const header = `time,${Array.from({ length: 300 }, (_, i) => `column${i}`)}`;
    const [x, y] = ['x', 'y'].map((cell) => `2026-03-14T09:00:00Z${`,${cell}`.repeat(300)}`);
    for (const name of ['one.csv', 'two.csv']) write(name, [header]);
    await sees();
    append('one.csv', [x]);
    await sees(x);
    append('two.csv', [y, y]);
    await sees(x, y, y);
  },
  async 'a short file beside a longer one that has no whole line yet'({ write, sees }) {
    const unended = `${a[0]} ${'x'.repeat(200)}`;
    write('one.log', unended);
    await sees(unended);
    write('two.log', b.slice(0, 2));
    await sees(unended, b.slice(0, 2));
  },
  async 'a line in two writes, cut in a character and in a CRLF'({ write, append, sees }) {
    const line = '2026-03-14T09:00:00.000Z INFO café ouvert';
    const bytes = Buffer.from(`${line}\r\n`);
    write('app.log', Buffer.concat([Buffer.from(asText(a)), bytes.subarray(0, 34)]));
    await sees(a, bytes.toString('utf8', 0, 34));
    append('app.log', bytes.subarray(34, -1));
    await sees(a, line);
    append('app.log', `\n${asText(b)}`);
    await sees(a, line, b);
  },
  async 'a last line that never ends, and then does'({ write, append, sees }) {
    write('app.log', `${asText(a)}${b[0]}`);
    await sees(a, b[0]);
    append('app.log', ' and more\n');
    await sees(a, `${b[0]} and more`);
  },
  async 'a stack trace in two writes, and quiet after it'({ write, append, sees }) {
    write('app.log', [...a, ...TRACE.slice(0, 2)]);
    await sees(a, TRACE.slice(0, 2).join('\n'));
    append('app.log', TRACE.slice(2));
    await sees(a, TRACE.join('\n'));
  },
  async 'the encoding, columns and date order still apply after a pause'({ write, append, sees, store, expect }) {
    const rows = Array.from({ length: 60 }, (_, i) => `25/02/2026 10:00:${String(i).padStart(2, '0')};alice`);
    write('app.csv', Buffer.from(`\ufeff${asText(['when;user', ...rows])}`, 'utf16le'));
    await sees(rows);
    append('app.csv', Buffer.from('03/04/2026 10:00:00;bob\n', 'utf16le'));
    await sees(rows, '03/04/2026 10:00:00;bob');
    expect(await collect(store.search('user=bob'))).toMatchObject([{ _time: '2026-04-03T10:00:00.000Z' }]);
  },
  async 'a container line split across a rotation'({ write, move, sees }) {
    write('c.log', [docker('whole\n'), docker('first half ')]);
    await sees('whole', 'first half ');
    move('c.log', 'c.log.1');
    write('c.log', [docker('second half\n')]);
    await sees('whole', 'first half ', 'second half');
  },
  async 'a link pointed at a new file'({ write, append, move, sees, at }) {
    write('../0.log', a);
    fs.symlinkSync(at('../0.log'), at('pod.log'));
    await sees(a);
    append('../0.log', b);
    write('../1.log', c);
    fs.symlinkSync(at('../1.log'), at('../next'));
    move('../next', 'pod.log');
    await sees(a, b, c);
  },
  async 'links to a file, to a parent, to themselves and to nothing'({ write, sees, at, notices, expect }) {
    write('app.log', a);
    for (const [name, target] of Object.entries({ again: 'app.log', up: '.', self: 'self', none: 'missing' })) {
      fs.symlinkSync(target, at(name));
    }
    await sees(a);
    expect(notices.map(({ level, name }) => [level, name])).toEqual([
      ['note', at('none')],
      ['note', at('self')],
    ]);
  },
  async 'a moved folder'({ write, append, move, sees, at }) {
    fs.mkdirSync(at('old'));
    write('old/app.log', a);
    await sees(a);
    move('old', 'new');
    append('new/app.log', b);
    await sees(a, b);
  },
  async 'the root removed and made again, with a subfolder'({ write, sees, at }) {
    write('app.log', a);
    await sees(a);
    fs.rmSync(at('.'), { recursive: true });
    fs.mkdirSync(at('sub'), { recursive: true });
    write('sub/app.log', b);
    await sees(a, b);
  },
  async 'a change that no watcher is told of, with the old modification time'({ write, append, sees, at }) {
    // The watcher does not follow links, so only the poll can notice this.
    fs.mkdirSync(at('../elsewhere'));
    fs.symlinkSync(at('../elsewhere'), at('mount'));
    write('mount/app.log', a);
    await sees(a);
    const { mtime } = fs.statSync(at('mount/app.log'));
    append('mount/app.log', b);
    fs.utimesSync(at('mount/app.log'), mtime, mtime);
    await sees(a, b);
  },
  async 'a huge sparse file and a FIFO'({ write, append, sees, at, notices, expect }) {
    write('app.log', a);
    write('lastlog', Buffer.from(Array.from({ length: 292 }, (_, i) => i % 7)));
    fs.truncateSync(at('lastlog'), 2 ** 36);
    append('lastlog', 'pts/0');
    execFileSync('mkfifo', [at('pipe')]);
    await sees(a);
    expect(notices.map(({ level, name }) => `${level} ${name}`).sort()).toEqual([
      `note ${at('lastlog')}`,
      `note ${at('pipe')}`,
    ]);
  },
};

describe.each([
  ['between plain runs', false],
  ['while following', true],
])('%s', (_mode, follows) => {
  test.concurrent.for(Object.keys(SCENARIOS))('%s', async (name, context) => {
    if (name.includes('FIFO')) needsPosix(context);
    const it = await world(follows, context);
    await SCENARIOS[name](it);
    await it.end();
  });
});

test('a followed file that is deleted with lines unread is read to its end, and closed', async (context) => {
  const { write, append, sees, at, end, expect } = await world(true, context);
  write('app.log', a);
  await sees(a);
  append('app.log', b);
  fs.rmSync(at('app.log'));
  await sees(a, b);
  const descriptors = fs.existsSync('/proc/self/fd') ? fs.readdirSync('/proc/self/fd') : [];
  const targets = descriptors
    .filter((fd) => fs.existsSync(`/proc/self/fd/${fd}`))
    .map((fd) => fs.readlinkSync(`/proc/self/fd/${fd}`));
  expect(targets.filter((target) => target.startsWith(at('app.log')))).toEqual([]);
  await end();
});
