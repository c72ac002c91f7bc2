/** The package as a user gets it: packed, installed outside the checkout, and run under each Node that it supports. */

import { execFile } from 'node:child_process';
import { appendFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { COMPRESSED, TEXT, tarOf, zipOf } from '../ingest/archives/makers.js';
import { launch, run, startServer } from '../server/support.js';
import { environment, PATIENCE, ROOT } from '../support/cli.js';
import { KEYS, startMinio } from '../support/minio.mjs';
import { startNats } from '../support/nats.mjs';
import { asText, logLines, scratch } from '../support/scratch.js';
import { inUi } from '../support/terminal.js';

/** LOGIDX_TEST_NODES lists other Node binaries, as PATH does, with the newest last. */
const OTHER_NODES = process.env.LOGIDX_TEST_NODES?.split(delimiter) ?? [];
const NODES = [process.execPath, ...OTHER_NODES];

const folder = mkdtempSync(join(tmpdir(), 'logidx-package-'));
const exec = (program, args, { env, cwd = folder } = {}) =>
  promisify(execFile)(program, args, { cwd, env: environment(env) }).then(({ stdout }) => stdout.trim());

let tarball;
let installed;
let minio;

/** Installs as the README says, and gives the package's folder. */
async function install(name, [npm, ...words], env = {}) {
  const flags = ['--global', '--allow-scripts=zlib-sync', '--prefer-offline', '--no-audit', '--prefix', name];
  await exec(npm, [...words, 'install', ...flags, tarball], { env });
  return join(folder, name, 'lib/node_modules/logidx');
}

/** Options that make the tests' helpers run an installed command, in place of the checkout's. */
const using = (node, root = installed, env = {}) => ({
  shell: 'shift 2; exec "$TEST_NODE" "$TEST_BIN" "$@"',
  env: { TEST_NODE: node, TEST_BIN: join(root, '../../../bin/logidx'), ...env },
});

async function output(cwd, args, options) {
  const { status, stdout, stderr } = await run(cwd, args, options);
  expect(status, stderr).toBe(0);
  return stdout;
}

async function expectMainJob(node, root) {
  const cwd = scratch();
  const logidx = (...args) => output(cwd, args, using(node, root));
  await logidx('ingest', join(root, 'sample-logs'));
  const found = await logidx('search', 'error user=bob');
  expect(found.trimEnd().split('\n')).toHaveLength(7);
  // The second run starts from the code that the first one cached.
  expect(await logidx('search', 'error user=bob')).toBe(found);
  // A scan inflates enough slices to use the addon, if it is there.
  expect(await logidx('search', '--scan', 'error user=bob')).toBe(found);
}

const hasAddon = (root) =>
  exec(process.execPath, ['-e', 'require("zlib-sync")'], { cwd: root }).then(
    () => true,
    () => false,
  );

beforeAll(async () => {
  // The tests' build leaves out the type declarations.
  await exec(process.execPath, ['build.mjs'], { cwd: ROOT });
  tarball = join(folder, await exec('npm', ['pack', '--silent', '--ignore-scripts', ROOT]));
  [installed, minio] = await Promise.all([install('compiled', ['npm']), startMinio()]);
}, 300_000);

afterAll(async () => {
  await minio?.stop();
  rmSync(folder, { recursive: true, force: true });
});

test('with a compiler, the install builds zlib-sync', async () => {
  expect(await hasAddon(installed)).toBe(true);
});

test('npm 12 installs it with no compiler, and it works', { timeout: 300_000 }, async () => {
  const node = NODES.at(-1);
  const env = { CC: 'false', CXX: 'false', PATH: dirname(node) + delimiter + process.env.PATH };
  await exec('npm', ['install', '--no-audit', '--prefix', 'npm', 'npm@12']);
  const root = await install('plain', [node, join(folder, 'npm/node_modules/npm/bin/npm-cli.js')], env);
  expect(await hasAddon(root)).toBe(false);
  await expectMainJob(node, root);
});

test('a TypeScript program can use the library', async () => {
  const cwd = scratch({
    'use.mts': `import { open, type Result } from 'logidx';
      const store = await open();
      await store.ingest(${JSON.stringify(join(installed, 'sample-logs'))});
      const events: Result[] = [];
      for await (const event of store.search('error user=bob')) events.push(event);
      console.log(events.length);`,
  });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(installed, join(cwd, 'node_modules/logidx'));
  const flags = '--strict --module nodenext --target es2022'.split(' ');
  await exec(join(ROOT, 'node_modules/.bin/tsc'), [...flags, 'use.mts'], { cwd });
  expect(await exec(process.execPath, ['use.mjs'], { cwd })).toBe('7');
});

test('the install puts the man page where man looks', async () => {
  expect(await exec('cat', [join(installed, '../../../share/man/man1/logidx.1')])).toContain('.SS logidx search');
});

test('it ships no code cache, which only the Node that made it can read', async () => {
  const files = (await exec('tar', ['-tf', tarball])).split('\n');
  expect(files).toContain('package/dist/search.pack');
  expect(files.filter((name) => name.endsWith('.cache'))).toEqual([]);
});

describe.each(NODES)('under %s', (node) => {
  test('it ingests and searches', () => expectMainJob(node, installed));

  test('every package that its code names can be loaded', async () => {
    const code = readdirSync(join(installed, 'dist'))
      .filter((name) => /\.(pack|cjs)$/.test(name))
      .map((name) => readFileSync(join(installed, 'dist', name), 'utf8'));
    const loads = code.join().matchAll(/\b(?:require|requirePackage|import|importModule)\("((?!node:|\.)[^"]+)"\)/g);
    // The addon is optional, and suits only the Node that built it.
    const names = [...new Set([...loads].map(([, name]) => name))].filter((name) => name !== 'zlib-sync');
    expect(names).toEqual(expect.arrayContaining(['xxhash-wasm', 'chokidar', 'fastify']));
    await exec(node, ['-e', `${JSON.stringify(names)}.forEach(require)`], { cwd: installed });
  });

  test('it reads every kind of archive, and runs the commands that load a package', async () => {
    const cwd = scratch({
      ...Object.fromEntries(Object.entries(COMPRESSED).map(([name, bytes]) => [`logs/${name}/app.log`, bytes])),
      'logs/tar/app.log': tarOf({ 'a.log': TEXT }),
      'logs/zip/app.log': zipOf({ 'a.log': TEXT }),
      '.logidx/logidx.toml': [...Object.keys(COMPRESSED), 'tar', 'zip']
        .map((name) => `[[source]]\npath = "logs/${name}"\nindex = "${name}"\n`)
        .join(''),
    });
    const logidx = (...args) => output(cwd, args, using(node));
    await logidx('ingest', 'logs');
    await logidx('search', '* | stats count by index | outputlookup counts');
    expect(await logidx('search', '| inputlookup counts')).toBe(
      'index,count\nbzip2,2500\ngzip,2500\ntar,2500\nxz,2500\nzip,2500\nzstd,2500\n',
    );
    const query = `| makeresults count=200000 | streamstats count as n | stats perc50(n) as median
      | eval near=if(abs(median - 100000) < 2000 AND cidrmatch("10.0.0.0/8", "10.1.2.3"), "yes", "no")
      | eval b=spath("<a><b>text</b></a>", "a.b") | table near b`;
    expect(await logidx('search', query)).toBe('near,b\nyes,text\n');
  });

  test('it follows a log, and shows it in the UI', async () => {
    const cwd = scratch({ 'app.log': asText(logLines('first', 0, 1)) });
    launch(cwd, ['ingest', '--follow', 'app.log'], using(node));
    const found = async (word) => (await run(cwd, ['search', word], using(node))).stdout;
    await expect.poll(() => found('first'), PATIENCE).toContain('first line');
    appendFileSync(join(cwd, 'app.log'), asText(logLines('second', 1, 1)));
    await expect.poll(() => found('second'), PATIENCE).toContain('second line');
    await inUi(cwd, [], using(node)).shows('second line');
  });

  test('it serves the page, and writes a report', async () => {
    const server = await startServer(using(node));
    const { text } = await server.call('/', { token: null });
    const paths = Array.from(text.matchAll(/(?:src|href)="([^"]+)"/g), ([, path]) => path);
    expect(paths).toContain('page/page.js');
    for (const path of paths) expect((await server.call(`/${path}`, { token: null })).status, path).toBe(200);
    const args = ['search', '--server', server.url, '--format', 'html', '| makeresults | eval word="shown"'];
    expect(await output(server.cwd, args, using(node))).toContain('["word","shown"]');
  });

  test("it serves as a cluster's node, with credentials from AWS's chain", async () => {
    const nats = await startNats();
    onTestFinished(() => nats.stop());
    const cwd = scratch();
    const keys = { Version: 1, AccessKeyId: KEYS.accessKeyId, SecretAccessKey: KEYS.secretAccessKey };
    await writeFile(join(cwd, 'keys.json'), JSON.stringify(keys));
    await writeFile(join(cwd, 'aws'), `[default]\ncredential_process = cat ${cwd}/keys.json\n`);
    const env = { ...minio.env(), AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '', AWS_CONFIG_FILE: join(cwd, 'aws') };
    const args = ['--cluster', nats.url, '--replicas', '1', '--remote', `s3://logs/node${NODES.indexOf(node)}`];
    const server = await startServer({ cwd, args, ...using(node, installed, env) });
    expect((await server.post([{ event: 'hello' }])).status).toBe(200);
    await expect.poll(() => server.texts(), PATIENCE).toEqual(['hello']);
    expect((await server.call('/metrics')).text).toContain('logidx_cluster_nodes 1');
  });
});
