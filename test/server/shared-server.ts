import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, vi } from 'vitest';
import { BIN, environment, PATIENCE } from '../support/cli.js';
import { TOKEN } from './support.js';

/**
 * One server for all the tests of a file. Each test has an index of its own, which its posts go to and its searches
 * read, unless `index` is given.
 */
export function sharedServer({ args = [], index } = {}) {
  let child;
  let tests = 0;
  const call = async (path, { token = TOKEN, headers, body, method = body === undefined ? 'GET' : 'POST' } = {}) => {
    const url = new URL(server.url + path);
    if (path.startsWith('/services/collector') && !url.searchParams.has('index'))
      url.searchParams.set('index', server.index);
    const authorization = token ? { authorization: `Splunk ${token}` } : {};
    const reply = await fetch(url, { method, body, headers: { ...authorization, ...headers } });
    const text = await reply.text();
    return { status: reply.status, text, json: text.startsWith('{') ? JSON.parse(text) : undefined };
  };
  const server = {
    stderr: '',
    call,
    post: (envelopes, init) =>
      call('/services/collector', { body: envelopes.map((one) => JSON.stringify(one)).join(''), ...init }),
    async results(query, indexes = `index=${server.index}`) {
      const params = { search: `search ${indexes} ${query}`, exec_mode: 'oneshot', count: '0', output_mode: 'json' };
      const { json, text } = await call('/services/search/v2/jobs', { body: new URLSearchParams(params) });
      return json?.results ?? expect.fail(text);
    },
    /** Oldest first. */
    texts: async (query = '') => (await server.results(`${query} | table _raw`)).map(({ _raw }) => _raw).reverse(),
    async metric(name) {
      const lines = (await call('/metrics')).text.split('\n');
      return Number(lines.find((line) => line.startsWith(`logidx_${name} `))?.split(' ')[1] ?? 0);
    },
    syslogPort: (scheme) => Number(new RegExp(`${scheme}://\\S+:(\\d+)`).exec(server.stderr)[1]),
  };

  beforeAll(async () => {
    server.cwd = realpathSync(mkdtempSync(join(tmpdir(), 'logidx-test-')));
    const words = [BIN, '--data', join(server.cwd, '.logidx'), 'serve', '--port', '0', ...args];
    child = spawn(process.execPath, words, { cwd: server.cwd, env: environment({ LOGIDX_TOKEN: TOKEN }) });
    child.stderr.setEncoding('utf8').on('data', (text) => (server.stderr += text));
    const serving = () => /^Serving .* at (\S+:(\d+))$/m.exec(server.stderr) ?? expect.fail(server.stderr);
    const [, url, port] = await vi.waitFor(serving, PATIENCE);
    Object.assign(server, { url, port: Number(port) });
  });
  beforeEach(() => {
    server.index = index ?? `test${tests++}`;
  });
  afterAll(async () => {
    if (child.kill('SIGKILL')) await once(child, 'close');
    rmSync(server.cwd, { recursive: true, force: true, maxRetries: 3 });
  });
  return server;
}
