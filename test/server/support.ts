import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect } from 'vitest';
import { BIN, environment, PATIENCE, watched } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

export const TOKEN = '11111111-2222-4333-8444-555555555555';

/** Starts the real command with the test's token. In `shell`, it is "$@". */
export function launch(cwd, args, { env = {}, shell } = {}) {
  const command = [process.execPath, BIN, ...args];
  const [program, ...words] = shell ? ['sh', '-c', shell, 'sh', ...command] : command;
  const child = spawn(program, words, {
    cwd,
    env: environment({ LOGIDX_TOKEN: TOKEN, XDG_STATE_HOME: `${cwd}/.state`, ...env }),
  });
  return watched(child, 'latin1');
}

/** Runs it to its end, without blocking the test's own sockets. */
export async function run(cwd, args, options) {
  const running = launch(cwd, args, options);
  const status = await running.exit;
  return { status, stdout: running.stdout, stderr: running.stderr };
}

/** A server on a free loopback port, with its store in `cwd`. */
export async function startServer({ cwd = scratch(), args = [], port = 0, ...options } = {}) {
  const running = launch(cwd, ['--data', `${cwd}/.logidx`, 'serve', '--port', String(port), ...args], options);
  await expect.poll(() => running.stderr, PATIENCE).toMatch(/^(Serving |logidx:)/m);
  const [, url, bound] = /^Serving .* at (\S+:(\d+))$/m.exec(running.stderr) ?? expect.fail(running.stderr);

  /** Asks the REST API for JSON, unless the call names another mode or `asIs` is set. */
  const call = async (path, { token = TOKEN, headers, asIs, ...init } = {}) => {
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
  return Object.assign(running, {
    cwd,
    url,
    port: Number(bound),
    call,
    form,
    oneshot,
    syslogPort: (scheme) => Number(new RegExp(`${scheme}://\\S+:(\\d+)`).exec(running.stderr)[1]),
    post: (envelopes, init) =>
      call('/services/collector', { body: envelopes.map((one) => JSON.stringify(one)).join(''), ...init }),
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
    addToken: async (...args) => (await run(cwd, ['token', 'add', ...args])).stdout.trim(),
  });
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
