import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, vi } from 'vitest';
import { disk } from '../../src/base/file-system.js';
import { addToken } from '../../src/server/auth/token-file.js';
import { StoreFolder } from '../../src/store/store-folder.js';
import { BIN, environment, PATIENCE, watched } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

export const TOKEN = '11111111-2222-4333-8444-555555555555';
/** A search that never ends, and cannot heed a request to stop. */
export const RUNAWAY = `| makeresults | eval text="${'a'.repeat(60)}!" | regex text="^(a+)+$"`;

/** Starts the real command with the test's token. In `shell`, it is "$@". */
export function launch(cwd, args, options) {
  return watched(spawnCommand(cwd, args, options), 'latin1');
}

function spawnCommand(cwd, args, { env = {}, shell, detached } = {}) {
  const command = [process.execPath, BIN, ...args];
  const [program, ...words] = shell ? ['sh', '-c', shell, 'sh', ...command] : command;
  return spawn(program, words, {
    cwd,
    detached,
    env: environment({ LOGIDX_TOKEN: TOKEN, XDG_STATE_HOME: `${cwd}/.state`, ...env }),
  });
}

/** Runs it to its end, without blocking the test's own sockets. */
export async function run(cwd, args, options) {
  const running = launch(cwd, args, options);
  const status = await running.exit;
  return { status, stdout: running.stdout, stderr: running.stderr };
}

/** A server on a free loopback port, with its store in `cwd`. */
export async function startServer({ cwd = scratch(), args = [], port = 0, ...options } = {}) {
  return onceServing(launch(cwd, serveArgs(cwd, port, args), options), cwd);
}

/** One server for all the tests of a file. `prepare` may fill its folder first. */
export function serverForFile({ prepare, args = [], ...options } = {}) {
  const server = { stderr: '' };
  beforeAll(async () => {
    const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'logidx-test-')));
    server.cwd = cwd;
    await prepare?.(cwd);
    server.child = spawnCommand(cwd, serveArgs(cwd, 0, args), options);
    server.child.stderr.setEncoding('utf8').on('data', (text) => (server.stderr += text));
    await onceServing(server, cwd);
  });
  afterAll(async () => {
    if (server.child?.kill('SIGKILL')) await once(server.child, 'close');
    rmSync(server.cwd, { recursive: true, force: true, maxRetries: 3 });
  });
  return server;
}

const serveArgs = (cwd, port, args) => ['--data', `${cwd}/.logidx`, 'serve', '--port', String(port), ...args];

async function onceServing(running, cwd) {
  await vi.waitFor(() => expect(running.stderr).toMatch(/^(Serving |logidx:)/m), PATIENCE);
  const [, url] = /^Serving .* at (\S+)$/m.exec(running.stderr) ?? expect.fail(running.stderr);
  return Object.assign(running, clientOf(cwd, url), {
    syslogPort: (scheme) => Number(new RegExp(`${scheme}://\\S+:(\\d+)`).exec(running.stderr)[1]),
  });
}

/** Adds a token to the store in `cwd`, without starting the command. */
export const grant = (cwd, name, can, limits) =>
  addToken(new StoreFolder(disk, `${cwd}/.logidx`), { name, can, ...limits });

export const bodyOf = (envelopes) => envelopes.map((one) => JSON.stringify(one)).join('');

export function clientOf(cwd, url) {
  const where = { cwd, url, port: Number(new URL(url).port) };
  let tenants = 0;
  return {
    ...where,
    ...callsOf(url, TOKEN),
    addToken: async (...args) => (await run(cwd, ['token', 'add', ...args])).stdout.trim(),
    /** The same calls with a token for a new index, to which the server seems to have no other events or jobs. */
    async tenant() {
      const name = `tenant${tenants++}`;
      const token = await grant(cwd, name, 'all', { indexes: [name] });
      return { ...where, ...callsOf(url, token), token, index: name };
    },
  };
}

function callsOf(url, ownToken) {
  /** Asks the REST API for JSON, unless the call names another mode or `asIs` is set. */
  const call = async (path, { token = ownToken, headers, asIs, ...init } = {}) => {
    const isRest = /^\/services(?!\/collector)/.test(path);
    if (isRest && !asIs && !path.includes('output_mode')) path += `${path.includes('?') ? '&' : '?'}output_mode=json`;
    const authorization = token ? { authorization: `Splunk ${token}` } : {};
    const method = init.body === undefined ? 'GET' : 'POST';
    const reply = await fetch(url + path, { method, headers: { ...authorization, ...headers }, ...init });
    const text = await reply.text();
    return {
      status: reply.status,
      text,
      get json() {
        return JSON.parse(text);
      },
    };
  };
  const form = (path, params, init) => call(path, { body: new URLSearchParams(params), ...init });
  const oneshot = (search, params, init) =>
    form('/services/search/v2/jobs', { search, exec_mode: 'oneshot', count: '0', ...params }, init);
  return {
    call,
    form,
    oneshot,
    post: (envelopes, init) => call('/services/collector', { body: bodyOf(envelopes), ...init }),
    async metric(name) {
      const lines = (await call('/metrics')).text.split('\n');
      return Number(lines.find((line) => line.startsWith(`logidx_${name} `))?.split(' ')[1] ?? 0);
    },
    async results(search, init) {
      const { json } = await oneshot(search, {}, init);
      return json.results ?? expect.fail(json.messages[0].text);
    },
    /** Oldest first. */
    async texts(search = '*') {
      const { text } = await form('/services/search/jobs/export', { search: `${search} | table _raw` });
      return text
        .trim()
        .split('\n')
        .flatMap((line) => JSON.parse(line).result?._raw ?? [])
        .reverse();
    },
  };
}

/** Below those that the system hands out, so that no other socket takes it while it is unbound. */
export async function freePort() {
  const port = randomInt(20_000, 32_768);
  const server = createServer().listen(port, '127.0.0.1');
  const failure = await once(server, 'listening').then(
    () => undefined,
    (error) => error,
  );
  if (failure?.code === 'EADDRINUSE') return freePort();
  if (failure) throw failure;
  await new Promise((resolve) => server.close(resolve));
  return port;
}
