/** Which files are one log, and which are several. */

import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { crc32, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { open } from '../../src/index.js';
import { Fingerprinter, marksOf } from '../../src/ingest/checkpoints/fingerprint.js';
import { SourceIndex } from '../../src/ingest/checkpoints/source-index.js';
import { CatalogWriter } from '../../src/store/catalog/catalog-writer.js';
import { logidx, PATIENCE } from '../support/cli.js';
import { allRaw, asText, collect, logLines, scratch } from '../support/scratch.js';
import { tarOf } from './archives/makers.js';

async function world() {
  const folder = scratch();
  const store = await open(join(folder, '.logidx'));
  const at = (name) => join(folder, 'logs', name);
  // Each write has a later time than the last, however quickly it follows.
  let clock = Date.now() / 1000 - 1000;
  const write = (name, content, flag = 'w') => {
    fs.mkdirSync(dirname(at(name)), { recursive: true });
    fs.writeFileSync(at(name), Array.isArray(content) ? asText(content) : content, { flag });
    fs.utimesSync(at(name), ++clock, clock);
  };
  return {
    folder,
    store,
    at,
    write,
    append: (name, content) => write(name, content, 'a'),
    move: (from, to) => fs.renameSync(at(from), at(to)),
    remove: (name) => fs.rmSync(at(name), { recursive: true }),
    gzip(name, to = `${name}.gz`) {
      const { mtimeMs } = fs.statSync(at(name));
      fs.writeFileSync(at(to), gzipSync(fs.readFileSync(at(name))));
      fs.utimesSync(at(to), mtimeMs / 1000, mtimeMs / 1000);
      fs.rmSync(at(name));
    },
    ingest: (name = '.', options = {}) => store.ingest(at(name), { tz: 'UTC', ...options }),
    count: async (query = '*') => Number((await collect(store.search(`${query} | stats count`)))[0].count),
    /** Changes the checkpoints. `change` gives a new value, null to remove one, or nothing. */
    async editCheckpoints(change) {
      const catalog = new CatalogWriter(store.folder.index('main')).refresh();
      const changes = [...catalog.checkpoints].map(([key, value]) => [key, change(key, value)]);
      await catalog.commit({ checkpoints: changes.filter(([, value]) => value !== undefined) });
      return catalog.checkpoints;
    },
  };
}

/** As when later logs have pushed them out. */
const withoutLineHashes = (key) => (key.startsWith('lines:') ? null : undefined);
const LOG = logLines('app', 0, 1000);
const NIGHT = ['backup started', 'backup failed: disk full'];

describe('a changed middle', () => {
  test.each([
    ['the same size', 'APP', 0],
    ['smaller', 'ap', 0],
    ['the same size, with lines added', 'APP', 5],
  ])('is read in a large file that is %s', async (_how, word, added) => {
    const { write, ingest, count } = await world();
    const lines = logLines(`app ${'x'.repeat(4000)}`, 0, 1100);
    write('app.log', lines);
    await ingest();
    write('app.log', [...lines.with(600, lines[600].replace('INFO app', `WARN ${word}`)), ...LOG.slice(0, added)]);
    await ingest();
    expect(await count('WARN')).toBe(1);
  });

  test('is read even if its CRC-32 is the same', async () => {
    const { write, ingest, count } = await world();
    expect(crc32('plumless')).toBe(crc32('buckeroo'));
    for (const word of ['plumless', 'buckeroo']) write(`${word}.log`, LOG.with(500, `${LOG[500]} ${word}`));
    await ingest();
    expect([await count('plumless'), await count('buckeroo')]).toEqual([1, 1]);
  });

  test.each([true, false])('is read by a follower (the file grows too: %s)', async (grows) => {
    const { store, at, write, count } = await world();
    const lines = logLines(`app ${'x'.repeat(400)}`, 0, 1500);
    write('app.log', lines);
    const stop = new AbortController();
    const follower = store.ingest(at('.'), { follow: true, signal: stop.signal });
    onTestFinished(() => {
      stop.abort();
      return follower;
    });
    await expect.poll(count, PATIENCE).toBe(1500);
    write('app.log', [...lines.with(1000, lines[1000].replace('INFO', 'WARN')), ...(grows ? [LOG[0]] : [])], 'r+');
    await expect.poll(() => count('WARN'), PATIENCE).toBe(1);
  });

  test.each(['its line hashes', 'its file', 'neither'])(
    'in the last line of a shorter log is read, given %s',
    async (kept) => {
      const { write, remove, ingest, count, editCheckpoints } = await world();
      write('one.log', LOG);
      await ingest();
      if (kept !== 'its file') remove('one.log');
      if (kept !== 'its line hashes') await editCheckpoints(withoutLineHashes);
      write('two.log', [...LOG.slice(0, 700), LOG[700].replace('INFO', 'WARN')]);
      const { events, notices } = await ingest();
      expect(await count('WARN')).toBe(1);
      if (kept !== 'neither') return expect(events).toBe(701);
      // Only the lines after the last mark are read.
      expect(events).toBeLessThan(701 / 30);
      expect(await count()).toBe(1000 + events);
      expect(notices).toMatchObject([{ level: 'note', message: expect.stringContaining('may be repeats') }]);
    },
  );
});

describe('an earlier copy', () => {
  const text = Buffer.from(asText(LOG));
  const copies = (write, lengths) => {
    for (const length of lengths) write(`app.${length}.bak`, text.subarray(0, length));
  };
  const lineEnds = [1, 99, 100, 101, 600, 601, 999].map((lines) => asText(LOG.slice(0, lines)).length);

  test('of any length is known by the line hashes, when the log and its events are gone', async () => {
    const { folder, write, remove, gzip, ingest, count } = await world();
    write('app.log', LOG);
    await ingest();
    expect(logidx(folder, ['delete', 'n=*0', '--yes']).status).toBe(0);
    remove('app.log');
    copies(write, lineEnds);
    gzip(`app.${lineEnds[4]}.bak`);
    await ingest();
    expect([await count(), await count('n=*0')]).toEqual([900, 0]);
  });

  test.each(['stays', 'is rotated and gzipped', 'is put in a tarball'])(
    'of any length is known by the log, which %s, and is still known once that is gone',
    async (fate) => {
      const { at, write, remove, gzip, ingest, count, editCheckpoints } = await world();
      write('app.log', LOG);
      await ingest();
      await editCheckpoints(withoutLineHashes);
      copies(write, [...lineEnds, 70, 20_011, text.length - 1]);
      if (fate === 'is rotated and gzipped') write('app.log.1.gz', gzipSync(text));
      if (fate === 'is put in a tarball')
        write('all.tar', tarOf({ 'a.bak': asText(LOG.slice(0, 777)), 'app.log': asText(LOG) }));
      if (fate !== 'stays') remove('app.log');
      await ingest();
      expect(await count()).toBe(1000);
      for (const name of fs.readdirSync(at('.'))) (name.endsWith('.bak') ? gzip : remove)(name);
      await ingest();
      expect(await count()).toBe(1000);
    },
  );
});

test('a deleted last event does not come back when it grows, or is read with another host', async () => {
  const { folder, store, write, append, ingest } = await world();
  const secret = `${LOG[500]} password=hunter2`;
  write('trace.log', [...LOG.slice(0, 200), secret]);
  write('short.log', [secret, LOG[501]]);
  await ingest();
  expect(logidx(folder, ['delete', 'hunter2', '--yes']).status).toBe(0);
  append('trace.log', ['\tat A.b(A.java:1)']);
  append('short.log', [LOG[502]]);
  await ingest('.', { host: 'web1' });
  append('trace.log', [LOG[503]]);
  append('short.log', [LOG[504]]);
  await ingest('.', { host: 'web2' });
  expect(await allRaw(store)).toEqual(['\tat A.b(A.java:1)', ...LOG.slice(0, 200), ...LOG.slice(501, 505)]);
});

describe('the same bytes', () => {
  test('are a log for each host, and then once for each however they are rotated, copied or packed', async () => {
    const { write, append, move, gzip, ingest, count } = await world();
    for (const host of ['web1', 'web2']) {
      write(`${host}/app.log`, LOG.slice(0, 200));
      await ingest(host, { host });
    }
    // Each goes on from its own checkpoint, with its own host.
    for (const host of ['web1', 'web2']) append(`${host}/app.log`, LOG.slice(200, 300));
    await ingest();
    for (const host of ['web1', 'web2']) {
      append(`${host}/app.log`, LOG.slice(300, 400));
      move(`${host}/app.log`, `${host}/app.log.1`);
      gzip(`${host}/app.log.1`);
    }
    write('copy.tar', tarOf({ 'app.log': asText(LOG.slice(0, 300)) }));
    await ingest();
    await ingest('copy.tar', { host: 'web2', include: ['*.log'] });
    expect([await count('host=web1'), await count('host=web2'), await count()]).toEqual([400, 400, 800]);
  });

  test('are a log for each host that a rule gives, in an archive too', async () => {
    const { folder, write, ingest, count } = await world();
    write('all.tar', tarOf({ 'web1/job.log': asText(NIGHT), 'web2/job.log': asText(NIGHT) }));
    write('other.log', 'x');
    await ingest('other.log');
    const rules = ['web1', 'web2'].map((host) => `[[source]]\npath = "${host}"\nhost = "${host}"\n`);
    fs.writeFileSync(join(folder, '.logidx/logidx.toml'), rules.join(''));
    await ingest();
    expect([await count('host=web1'), await count('host=web2')]).toEqual([2, 2]);
  });

  test('fetched from each host to one path are a log for each', async () => {
    const { write, ingest, count } = await world();
    for (const host of ['web1', 'web2', 'web1']) {
      write('job.log', NIGHT);
      await ingest('.', { host });
    }
    expect([await count('host=web1'), await count('host=web2')]).toEqual([2, 2]);
  });

  test('stay one log when a file that grows or is rotated is given a host', async () => {
    const { write, append, move, ingest, count } = await world();
    write('app.log', LOG.slice(0, 200));
    await ingest();
    append('app.log', LOG.slice(200, 300));
    await ingest('.', { host: 'web1' });
    move('app.log', 'app.log.1');
    await ingest('.', { host: 'web2' });
    expect([await count(), await count('host=web1 n>=200')]).toEqual([300, 100]);
  });

  const shift = ({ move }, night, extension = '') => {
    for (let n = night; n > 1; n--) move(`job.log.${n - 1}${extension}`, `job.log.${n}${extension}`);
  };
  const ROTATIONS = {
    rename(it, night) {
      shift(it, night);
      it.move('job.log', 'job.log.1');
    },
    compress(it, night) {
      shift(it, night, '.gz');
      it.gzip('job.log', 'job.log.1.gz');
    },
    copytruncate(it, night) {
      shift(it, night);
      it.write('job.log.1', NIGHT);
    },
    date: (it, night) => it.gzip('job.log', `job-2026-03-0${night}.log.gz`),
    async 'rename, with a run before the job'(it, night) {
      ROTATIONS.rename(it, night);
      it.write('job.log', '');
      await it.ingest(it.root);
    },
  };
  test.each(Object.keys(ROTATIONS).flatMap((how) => ['.', 'job.log'].map((root) => [how, root])))(
    'written anew each night are a log for each night (%s, ingesting %s)',
    async (how, root) => {
      const it = { ...(await world()), root };
      for (let night = 0; night < 4; night++) {
        if (night > 0) await ROTATIONS[how](it, night);
        it.write('job.log', NIGHT);
        await it.ingest(root);
      }
      await it.ingest();
      expect(await it.count('failed')).toBe(4);
    },
  );

  test.each(['rename', 'compress', 'copytruncate'])(
    'written anew are a log for each night, though several pass between runs (%s)',
    async (how) => {
      const it = await world();
      for (let night = 0; night < 6; night++) {
        if (night > 0) await ROTATIONS[how](it, night);
        it.write('job.log', NIGHT);
        if (night % 3 === 2) await it.ingest();
      }
      expect(await it.count('failed')).toBe(6);
    },
  );

  test('in files named by date are a log for each, unless their times show them to be snapshots', async () => {
    const { write, ingest, count } = await world();
    for (const day of [20260301, 20260302]) {
      write(`job.log-${day}`, NIGHT);
      write(`app.log-${day}`, LOG.slice(0, 3));
    }
    await ingest();
    expect([await count('failed'), await count('INFO')]).toEqual([2, 3]);
  });

  test('stay one log when the file is copied, touched, saved by an editor, or rotated and moved back', async () => {
    const { write, append, move, ingest, count } = await world();
    const steps = [
      () => write('job.log', NIGHT),
      () => write('job.log.1', NIGHT),
      () => write('job.log', NIGHT),
      () => [write('job.log.gz', gzipSync(asText(NIGHT))), write('job.log', NIGHT)],
      () => [move('job.log', 'job.log~'), write('job.log', NIGHT)],
      () => [move('job.log', 'job.log.2'), append('job.log.2', ['done'])],
      () => move('job.log.2', 'job.log'),
      () => append('job.log', ['done']),
    ];
    for (const step of steps) {
      step();
      await ingest();
      expect(await count('failed'), String(step)).toBe(1);
    }
  });
});

test('checkpoints of version 1 double nothing, and are upgraded', async () => {
  const { store, write, append, remove, gzip, ingest, editCheckpoints } = await world();
  const [other, gone] = [logLines('other', 0, 500), logLines('gone', 0, 500)];
  write('app.log', LOG.slice(0, 900));
  write('other.log', other);
  write('gone.log', gone);
  await ingest();
  write('gone.bak', gone.slice(0, 333));
  await ingest();
  const tails = { app: LOG.slice(0, 900), other, gone };
  await editCheckpoints((key, { starts, alsoAt, ...value }) => {
    if (!key.startsWith('source:')) return key.startsWith('file:') ? { ...value, version: 1 } : null;
    const text = Buffer.from(asText(tails[/(\w+)\.log$/.exec(value.name)[1]]));
    const tail = createHash('sha256').update(text.subarray(-1024)).digest('base64url').slice(0, 16);
    const fingerprint = { length: text.length, checksum: crc32(text), tail, marks: marksOf(text).slice(0, 709) };
    return { ...value, version: 1, fingerprint };
  });

  append('app.log', LOG.slice(900));
  write('other.bak', other.slice(0, 444));
  remove('gone.log');
  await ingest();
  gzip('gone.bak');
  await ingest();
  expect(await allRaw(store)).toEqual([...LOG, ...other, ...gone].sort());
  const checkpoints = [...(await editCheckpoints(() => undefined)).values()];
  expect(new Set(checkpoints.map(({ version }) => version))).toEqual(new Set([2]));
  const upgraded = checkpoints.filter(({ fingerprint }) => fingerprint?.digest).map(({ name }) => basename(name));
  expect(upgraded.sort()).toEqual(['app.log', 'other.log']);
});

test('files that share a long header, or have no line feed, are each read once', async () => {
  const { write, append, ingest, count } = await world();
  const header = logLines('banner', 0, 130);
  for (let i = 0; i < 25; i++) {
    write(`${i}.log`, [...header, `${LOG[i]} ${'x'.repeat((i * 7) % 25)}`]);
    write(`${i}.json`, `{"kind":"json","n":${i ** 3}}`);
  }
  await ingest();
  for (let i = 0; i < 25; i++) append(`${i}.log`, [LOG[500]]);
  await ingest();
  expect([await count('banner'), await count('app'), await count('kind=json')]).toEqual([25 * 130, 50, 25]);
});

describe('against a plain comparison of the texts', () => {
  const piece = fc.constantFrom('a\n', 'b\n', 'c', 'x'.repeat(600), 'a\n'.repeat(120));
  const text = fc.array(piece, { minLength: 1, maxLength: 6 }).map((pieces) => Buffer.from(pieces.join('')));
  const fingerprintOf = (...pieces) => {
    const fingerprinter = new Fingerprinter();
    for (const bytes of pieces) fingerprinter.add(bytes);
    return fingerprinter.fingerprint;
  };
  const startsWith = (long, short) => long.subarray(0, short.length).equals(short);

  test('a fingerprint does not depend on how the text was cut, and a prefix has a prefix of its marks', () => {
    const property = fc.property(text, fc.nat(), (bytes, at) => {
      const [start, rest] = [bytes.subarray(0, at % bytes.length), bytes.subarray(at % bytes.length)];
      expect(fingerprintOf(start, rest)).toEqual(fingerprintOf(bytes));
      expect(marksOf(bytes).startsWith(marksOf(start))).toBe(true);
    });
    fc.assert(property, { seed: 1 });
  });

  test('the index finds each log that a text starts with, and each that starts with the text', () => {
    const property = fc.property(fc.array(fc.tuple(text, fc.boolean())), text, (entries, bytes) => {
      const index = new SourceIndex();
      const logs = entries.map(([own, stays]) => ({ own, stays, fingerprint: fingerprintOf(own) }));
      for (const log of logs) index.add(log);
      for (const log of logs) if (!log.stays) index.remove(log);
      const lengths = [...index.lengthsWithin(marksOf(bytes), true)];
      const longer = [...index.longerThan(bytes.length, marksOf(bytes))];
      for (const log of logs) {
        if (!log.stays) expect(longer).not.toContain(log);
        else if (startsWith(bytes, log.own)) expect(lengths).toContain(log.own.length);
        else if (startsWith(log.own, bytes)) expect(longer).toContain(log);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
