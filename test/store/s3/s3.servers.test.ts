import { execFile } from 'node:child_process';
import { appendFileSync, chownSync, cpSync, existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { maintain } from '../../../src/admin/maintenance.js';
import { attach } from '../../../src/admin/share/attach.js';
import { disk } from '../../../src/base/file-system.js';
import { StoreFolder } from '../../../src/store/store-folder.js';
import { clientFor } from '../../../src/store/tiers/s3/s3-client.js';
import { BIN, environment } from '../../support/cli.js';
import { afterEachCrash } from '../../support/each-crash.js';
import { joinSmallBuckets } from '../../support/joins.js';
import { journalText } from '../../support/journal-text.js';
import { ALL, commandsIn, DAYS, filesHolding, filesUnder, threeDays } from '../../support/life-cycle.js';
import { checkEachCrash, checkLifeCycle } from '../../support/life-cycle-model.js';
import { MemoryDisk } from '../../support/memory-disk.js';
import { KEYS, startMinio, startProxy } from '../../support/minio.mjs';
import { allRaw, asText, collect, logLines, scratch } from '../../support/scratch.js';

let minio;
beforeAll(async () => {
  minio = await startMinio();
  for (const [name, value] of Object.entries(minio.env())) vi.stubEnv(name, value);
});
afterAll(() => minio?.stop());

const remoteOf = ({ stderr }) => JSON.parse(stderr.trim().split('\n').at(-1)).remote;
const bytesAt = async (key) => Buffer.from(await (await minio.send(`logs/${key}`)).arrayBuffer());

/** The proxy runs in this process, so a command that goes through it must not block. */
async function proxied(folder, more = {}) {
  const proxy = await startProxy(minio.endpoint);
  onTestFinished(proxy.stop);
  const options = { cwd: folder, env: environment({ ...minio.env(proxy.url), ...more }) };
  const run = (...args) =>
    new Promise((resolve) =>
      execFile(process.execPath, [BIN, ...args], options, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      ),
    );
  return { proxy, run };
}

test('offloaded buckets keep only their filters here, and a search fetches what it needs once', async () => {
  const { store, run, ok, found, buckets } = await threeDays();
  expect(ok('offload', 's3://logs/a b/é+1/')).toMatch(/^Offloaded 3 buckets/);
  for (const { state, path } of buckets())
    expect([state, readdirSync(path).sort()]).toEqual(['remote', ['bloom', 'bucket.json']]);
  expect(remoteOf(run('search', 'absent', '--stats', 'json'))).toEqual({ requests: 0, bytes: 0 });
  expect(remoteOf(run('search', 'n=86401', '--stats', 'json')).requests).toBe(2);
  expect(remoteOf(run('search', 'n=86401', '--stats', 'json')).requests).toBe(0);
  expect(found()).toEqual(ALL);
  for (const path of filesUnder(join(store, 'cache'))) writeFileSync(path, Buffer.alloc(statSync(path).size));
  expect(found('*', '--scan')).toEqual(ALL);
  ok('fsck');
  for (const secret of Object.values(KEYS)) expect(filesHolding(store, secret)).toEqual([]);
});

test.runIf(process.geteuid?.() === 0)("root's search leaves no blocks in another user's store", async () => {
  const { store, ok, found } = await threeDays();
  ok('offload', 's3://logs/theirs');
  chownSync(join(store, 'indexes'), 4321, 4321);
  expect(found()).toEqual(ALL);
  expect(existsSync(join(store, 'cache'))).toBe(false);
});

test('a setting offloads as ingest goes, and the cache keeps within its size', () => {
  const lines = logLines('app', 0, 40_000);
  const settings = 'cache_size = "200KB"\n[index.main]\nremote = "s3://logs/setting"\nremote_after = "1d"';
  const { store, ok, found, states } = commandsIn(
    scratch({ 'app.log': asText(lines), '.logidx/logidx.toml': settings }),
  );
  ok('ingest', 'app.log');
  expect(new Set(states())).toEqual(new Set(['remote']));
  expect(found()).toEqual(lines);
  const sizes = filesUnder(join(store, 'cache')).map((path) => statSync(path).size);
  expect(sizes).toHaveLength(9);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(200_000);
});

test('another store attaches the prefix, catches up with a deletion, and never writes to it', async () => {
  const owner = await threeDays();
  owner.ok('offload', 's3://logs/shared');
  const guest = commandsIn(scratch());
  expect(guest.run('attach', 's3://logs/share').stderr).toContain('There are no buckets under');
  expect(guest.ok('attach', 's3://logs/shared')).toBe('Attached 3 buckets.\n');
  expect(guest.found('alpha OR charlie')).toEqual([...DAYS[0], ...DAYS[2]]);

  owner.found('bravo');
  owner.ok('delete', 'n=86401', '--yes');
  expect(filesUnder(owner.store).filter((path) => path.includes('cache'))).toEqual([]);
  const keys = await minio.keys('shared/');
  expect(keys).toHaveLength(12);
  const text = (await Promise.all(keys.map(bytesAt))).map(journalText).join('');
  expect(['n=86400', 'n=86401'].map((word) => text.includes(word))).toEqual([true, false]);
  expect(guest.run('search', 'bravo')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('attach them again'),
  });
  expect(guest.ok('attach', 's3://logs/shared')).toMatch(/^Attached 1 bucket; the store had 2 already; dropped 1/);
  expect(guest.found('bravo')).toHaveLength(199);

  expect(guest.run('delete', 'n=5', '--yes').stderr).toContain('belongs to another store');
  expect(guest.found('alpha')).toHaveLength(199);
  guest.ok('freeze', '--before', 'now');
  guest.ok('fsck');
  expect(guest.ok('detach', 's3://logs/shared')).toBe('Detached 3 buckets.\n');
  expect(await minio.keys('shared/')).toEqual(keys);
});

test('a joined bucket is offloaded, attached and deleted from, and is not attached in part', async () => {
  const owner = await threeDays();
  writeFileSync(join(owner.store, 'logidx.toml'), '');
  joinSmallBuckets(5000, asText(ALL).length);
  await maintain(new StoreFolder(disk, owner.store), { onFailure: expect.fail });
  expect(owner.ok('offload', 's3://logs/joined')).toMatch(/^Offloaded 1 bucket/);
  const keys = await minio.keys('joined/');
  const objects = await Promise.all(keys.map(bytesAt));
  expect(keys).toHaveLength(4);
  const guest = commandsIn(scratch());
  guest.ok('attach', 's3://logs/joined');
  expect(guest.found()).toEqual(ALL);

  owner.ok('delete', 'n=86401', '--yes');
  expect(owner.states()).toEqual(['remote', 'remote', 'remote']);
  guest.ok('attach', 's3://logs/joined');
  expect(guest.found()).toEqual(ALL.toSpliced(201, 1));

  // This is the prefix as it was while the last piece had yet to be uploaded.
  const client = clientFor('s3://logs/joined');
  await client.delete(`${owner.buckets()[2].location}/bucket.json`);
  for (const [i, key] of keys.entries()) await client.put(`s3://logs/${key}`, objects[i]);
  const early = commandsIn(scratch());
  early.ok('attach', 's3://logs/joined');
  expect(early.found()).toEqual(ALL);
});

test("a copy of a store leaves the original's objects, and offloads beside them until it adopts them", async () => {
  const { folder, store, run, ok, found } = await threeDays();
  ok('offload', 's3://logs/copied', '--before', '2026-03-16');
  cpSync(store, join(folder, 'copy'), { recursive: true });
  ok('offload', 's3://logs/copied');
  const keys = await minio.keys('copied/main/');
  const inCopy = (...args) => run('--data', 'copy', ...args);
  expect(inCopy('offload', 's3://logs/copied').stderr).toContain('went to s3://logs/copied/copy-');
  expect(inCopy('delete', 'n=5', '--yes').stderr).toContain("leaves the original's files");
  expect(inCopy('freeze', '--before', '2026-03-15').status).toBe(0);
  expect([await minio.keys('copied/main/'), found()]).toEqual([keys, ALL]);
  const guest = commandsIn(scratch());
  guest.ok('attach', 's3://logs/copied');
  expect(guest.found()).toEqual(ALL);

  rmSync(store, { recursive: true });
  expect(inCopy('adopt', '--yes').status).toBe(0);
  expect(await minio.keys('copied/')).toHaveLength(8);
  guest.ok('attach', 's3://logs/copied');
  expect(guest.found()).toEqual(ALL.slice(200));
});

test('a prefix that only a copy has offloaded to can be attached by its own name', async () => {
  const { folder, store, ok } = await threeDays();
  cpSync(store, join(folder, 'copy'), { recursive: true });
  ok('--data', 'copy', 'offload', 's3://logs/only-copy');
  const guest = commandsIn(scratch());
  guest.ok('attach', 's3://logs/only-copy');
  expect(guest.found()).toEqual(ALL);
  expect(guest.ok('detach', 's3://logs/only-copy')).toBe('Detached 3 buckets.\n');
});

test("nothing is offloaded to a cluster's prefix, which can still be attached", async () => {
  (await threeDays()).ok('offload', 's3://logs/cluster');
  await minio.send('logs/cluster/cluster.json', { method: 'PUT', body: '{"cluster":"1"}\n' });
  const keys = await minio.keys('cluster/');
  const { run, ok, states } = await threeDays('remote = "s3://logs/cluster/"\nremote_after = "1d"');
  for (const [status, ...args] of [
    [2, 'offload', 's3://logs/cluster'],
    [2, 'maintain'],
    [0, 'ingest', 'logs'],
  ]) {
    const result = run(...args);
    expect([result.status, result.stderr.split('s3://logs/cluster belongs to a cluster').length]).toEqual([status, 2]);
  }
  expect(states()).toEqual(['warm', 'warm', 'warm']);
  const guest = commandsIn(scratch());
  guest.ok('attach', 's3://logs/cluster');
  expect(guest.found()).toEqual(ALL);
  expect(await minio.keys('cluster/')).toEqual(keys);
  ok('offload', 's3://logs/cluster-not');
});

test('delete says so where S3 keeps versions', async () => {
  await minio.send('versioned', { method: 'PUT' });
  const body = '<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>';
  await minio.send('versioned?versioning', { method: 'PUT', body });
  const { run, ok } = await threeDays();
  ok('offload', 's3://versioned');
  expect(run('delete', 'n=5', '--yes').stderr).toContain('S3 keeps earlier versions of it.');
});

test('fsck finds damage to each kind of object, and repairs it in place', async () => {
  const { run, ok, found } = await threeDays();
  ok('offload', 's3://logs/damaged');
  const keys = await minio.keys('damaged/');
  const flip = async (name, nth) => {
    const key = keys.filter((key) => key.endsWith(name))[nth];
    const body = await bytesAt(key);
    body[body.length >> 1] ^= 1;
    await minio.send(`logs/${key}`, { method: 'PUT', body });
  };
  await Promise.all([flip('tsidx', 0), flip('bloom', 1), flip('bucket.json', 2)]);
  expect(found('line')).toEqual(ALL);
  expect(run('fsck')).toMatchObject({ status: 2, stdout: expect.stringContaining('3 faults') });
  ok('fsck', '--repair');
  ok('fsck');
  await flip('journal', 1);
  expect(run('search', 'bravo').status).toBe(2);
  expect(ok('fsck', '--repair')).toMatch(/Saved 1[78]\d events/);
  expect(found('alpha OR charlie')).toHaveLength(400);
  ok('fsck');
});

test('a filter that is lost here is fetched again, by the owner and by a guest, and no object changes', async () => {
  const owner = await threeDays();
  owner.ok('offload', 's3://logs/refetched');
  const guest = commandsIn(scratch());
  guest.ok('attach', 's3://logs/refetched');
  const keys = await minio.keys('refetched/');
  for (const { run, ok, found, buckets } of [owner, guest]) {
    rmSync(join(buckets()[0].path, 'bloom'));
    expect(run('fsck').status).toBe(2);
    ok('fsck', '--repair');
    ok('fsck');
    expect([found('alpha'), await minio.keys('refetched/')]).toEqual([DAYS[0], keys]);
  }
  // The first release leaves out a bucket whose descriptor has another version than 1.
  expect(JSON.parse(await bytesAt(keys.find((key) => key.endsWith('.json')))).content.version).toBe(2);
});

test('credentials come from a profile too, and a refusal quotes none', async () => {
  const { folder, store, states } = await threeDays();
  const credentials = join(folder, 'credentials');
  const env = { AWS_ACCESS_KEY_ID: '', AWS_SHARED_CREDENTIALS_FILE: credentials, AWS_PROFILE: 'on.call' };
  const { run, ok } = commandsIn(folder, env);
  const profile = (secret) =>
    `\ufeff[on.call]\r\naws_access_key_id = ${KEYS.accessKeyId}\r\naws_secret_access_key = ${secret}\r\n`;
  expect(run('offload', 's3://logs/profile').stderr).toContain('There are no S3 credentials');
  writeFileSync(credentials, profile('wrong-hunter2'));
  const { status, stderr } = run('offload', 's3://logs/profile');
  expect([status, stderr]).toEqual([2, expect.stringContaining('403 SignatureDoesNotMatch')]);
  expect(stderr).not.toMatch(/hunter2|logidx-tester/);
  expect(filesHolding(store, 'hunter2')).toEqual([]);
  writeFileSync(credentials, profile(KEYS.secretAccessKey));
  expect(run('offload', 's3://no-such/profile').stderr).toContain('does not exist');
  expect(states()).toEqual(['warm', 'warm', 'warm']);
  ok('offload', 's3://logs/profile');
  expect(run('maintain').stderr).toBe('There is nothing to do.\n');
});

test('a listing goes on over pages', async () => {
  const names = ['a', 'b&c', 'd/e', 'f', 'g'];
  const client = clientFor('s3://logs');
  for (const name of names) await client.put(`s3://logs/paged/${name}`, Buffer.from(name));
  expect(await collect(client.list('s3://logs/paged', 2))).toEqual(names);
});

test("a console's markers of folders are not objects", async () => {
  for (const key of ['marked/', 'marked/main/', 'marked/main_$folder$'])
    expect((await minio.send(`logs/${key}`, { method: 'PUT', body: '' })).status).toBe(200);
  expect(await collect(clientFor('s3://logs').list('s3://logs/marked', 1))).toEqual([]);
  (await threeDays()).ok('offload', 's3://logs/marked');
  expect(commandsIn(scratch()).ok('attach', 's3://logs/marked')).toBe('Attached 3 buckets.\n');
});

test('a bucket in Glacier is named, and stops no work on the others', async () => {
  const { folder, store, ok, buckets, states } = await threeDays();
  ok('offload', 's3://logs/glacier', '--before', '2026-03-16');
  const [{ id }] = buckets();
  const { proxy, run } = await proxied(folder);
  const archive =
    (ending) =>
    ({ method, url }) =>
      method === 'GET' && url.includes(id) && ending.test(url) ? 'archive' : undefined;
  proxy.fault = archive(/./);
  const named = expect.stringMatching(new RegExp(`${id}/.* is archived in S3 Glacier`));

  expect(await run('search', 'line', '--oldest-first')).toMatchObject({
    status: 2,
    stdout: asText(ALL.slice(200)),
    stderr: named,
  });
  expect(await run('search', 'bravo')).toMatchObject({ status: 0 });
  const checked = await run('fsck', '--drop-missing');
  expect([checked.stdout, checked.stdout]).toEqual([named, expect.stringContaining('Checked 2 buckets: no damage')]);
  expect(await run('--data', 'guest', 'attach', 's3://logs/glacier')).toMatchObject({
    status: 2,
    stdout: 'Attached 1 bucket.\n',
    stderr: named,
  });
  proxy.fault = archive(/(?<!json)$/);
  expect(await run('--data', 'guest', 'attach', 's3://logs/glacier')).toMatchObject({ status: 0 });

  const hours = Math.floor((Date.now() - Date.UTC(2026, 2, 15, 12)) / 3_600_000);
  appendFileSync(
    join(store, 'logidx.toml'),
    `frozen_after = "${hours}h"\nremote = "s3://logs/glacier"\nremote_after = "1d"`,
  );
  expect(await run('maintain')).toMatchObject({ status: 2, stderr: named });
  expect(states()).toEqual(['remote', 'frozen', 'remote']);
});

test('requests that are dropped, delayed, failed, cut short or left hanging are made again', async () => {
  const { folder } = await threeDays();
  const { proxy, run } = await proxied(folder, { LOGIDX_REMOTE_TIMEOUT: '3' });
  const faults = ['drop', 'fail', 'delay', 'cut', undefined];
  const tries = new Map();
  let count = 0;
  proxy.fault = ({ method, url }) => {
    tries.set(method + url, (tries.get(method + url) ?? 0) + 1);
    if (++count === 5) return 'hang';
    return tries.get(method + url) % 3 === 0 ? undefined : faults[count % faults.length];
  };
  expect(await run('offload', 's3://logs/flaky')).toMatchObject({ status: 0 });
  expect(await run('search', 'line', '--oldest-first')).toMatchObject({ status: 0, stdout: asText(ALL) });
});

test('an upload that does not read back leaves the local copy, and no object', async () => {
  const { folder, found, states } = await threeDays();
  const { proxy, run } = await proxied(folder);
  proxy.fault = ({ method }) => (method === 'GET' ? 'flip' : undefined);
  expect(await run('offload', 's3://logs/garbled')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('does not read back'),
  });
  expect(states()).toEqual(['warm', 'warm', 'warm']);
  expect(found()).toEqual(ALL);
  expect(await minio.keys('garbled/')).toEqual([]);
});

test('a download that was garbled on its way is fetched again, and fails no later search', async () => {
  const { folder, store, ok, found } = await threeDays();
  ok('offload', 's3://logs/noisy');
  const { proxy, run } = await proxied(folder);
  proxy.fault = () => 'flip';
  expect((await run('search', 'line')).status).toBe(2);
  expect(found('line')).toEqual(ALL);

  rmSync(join(store, 'cache'), { recursive: true });
  const seen = new Set();
  proxy.fault = ({ url }) => (seen.size < seen.add(url).size ? 'flip' : undefined);
  expect(await run('search', 'line', '--oldest-first')).toMatchObject({ status: 0, stdout: asText(ALL) });
  seen.clear();
  proxy.fault = ({ url }) => (!url.endsWith('.json') && seen.size < seen.add(url).size ? 'flip' : undefined);
  expect(await run('fsck')).toMatchObject({ status: 0 });
});

test.each(['drop', 'fail', 'hang'])('a remote whose requests all %s makes the answer incomplete', async (fault) => {
  const { folder, store, ok } = await threeDays();
  ok('offload', `s3://logs/${fault}`, '--before', '2026-03-16');
  rmSync(join(store, 'cache'), { recursive: true, force: true });
  const { proxy, run } = await proxied(folder, { LOGIDX_REMOTE_TIMEOUT: '0.2', AWS_MAX_ATTEMPTS: '2' });
  proxy.fault = () => fault;
  const { status, stdout, stderr } = await run('search', 'line', '--oldest-first');
  expect([status, stdout]).toEqual([2, asText(DAYS[2])]);
  expect(stderr).toMatch(/The answer is incomplete: s3:\/\/logs at .* cannot be reached/);
  expect((await run('search', 'line | stats count')).status).toBe(2);
  expect((await run('search', 'charlie')).status).toBe(0);
  expect(await run('fsck', '--drop-missing')).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/^unchecked: 2 buckets could not be checked.*\nChecked 1 bucket: no damage/),
  });
});

test('no search is wrong or silently short, through random operations, offloads and crashes', async () => {
  let prefixes = 0;
  const kinds = await checkLifeCycle({ runs: 12, seed: 3, newRemote: () => `s3://logs/model${prefixes++}` });
  expect(kinds).toEqual(['cold 2', 'frozen 1', 'hot 1', 'remote 2', 'warm 2']);
});

test('a crash at any write of an offload loses nothing', async () => {
  let prefixes = 0;
  expect(await checkEachCrash('offload', { newRemote: () => `s3://logs/crash${prefixes++}` })).toBeGreaterThan(30);
});

test('after a crash at any write of an attach, attaching again gives each event once', async () => {
  (await threeDays()).ok('offload', 's3://logs/guest');
  const work = ({ folder }) => attach(folder, 's3://logs/guest');
  const writes = await afterEachCrash(new MemoryDisk(), work, async (store) => {
    await work(store);
    expect(await allRaw(store)).toEqual(ALL);
  });
  expect(writes).toBeGreaterThan(30);
});

test('a store that has imported some of the events does not attach them too', async () => {
  const owner = await threeDays();
  owner.ok('export', 'n=5', '-o', 'ticket.tar');
  owner.ok('offload', 's3://logs/twice');
  const guest = commandsIn(scratch());
  guest.ok('import', join(owner.folder, 'ticket.tar'));
  expect(guest.run('attach', 's3://logs/twice').stderr).toContain('would give them twice');
  guest.ok('delete', '*', '--yes');
  guest.ok('attach', 's3://logs/twice');
  expect(guest.found()).toEqual(ALL);
});

test('a store hides only so many events of attached buckets', () => {
  const owner = commandsIn(scratch({ 'app.log': asText(logLines('app', 0, 100_001)) }));
  owner.ok('ingest', 'app.log');
  owner.ok('offload', 's3://logs/many');
  const guest = commandsIn(scratch());
  guest.ok('attach', 's3://logs/many');
  expect(guest.run('delete', 'app', '--yes')).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('Deleted 0 events.'),
    stderr: expect.stringContaining('can hide only 100,000'),
  });
});
