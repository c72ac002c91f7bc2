/** The page's files, and the requests that it makes, with no browser. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serverForFile } from '../server/support.js';
import { jsonLines } from '../support/cli.js';
import { fillStore, START } from './support.js';

const server = serverForFile({ prepare: fillStore });

async function ask(name, request, more = {}) {
  const body = JSON.stringify({ name, request, tz: 'UTC', ...more });
  const lines = jsonLines((await server.call('/logidx/v1/ask', { body })).text);
  const { value, fault } = lines.at(-1);
  return name === 'search' && value ? { ...value, rows: lines.flatMap((line) => line.value.rows) } : (value ?? fault);
}

const search = (request, more) => ask('search', { direction: -1, limit: 1000, ...request }, more);

test('the page and its files need no token, and come with a strict policy', async () => {
  expect(server.stderr).toContain(`The search page is at ${server.url}\n`);
  const html = await (await fetch(server.url)).text();
  expect(html).not.toMatch(/<script(?! src)|<style|https?:/);
  const paths = Array.from(html.matchAll(/(?:src|href)="([^"]+)"/g), ([, path]) => path);
  const types = [];
  for (const path of ['', ...paths]) {
    const { status, headers } = await fetch(`${server.url}/${path}`);
    types.push(`${status} ${headers.get('content-type').split(';')[0]}`);
    const policy = headers.get('content-security-policy');
    expect(policy.split('; ')).toEqual(
      expect.arrayContaining(["default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"]),
    );
    expect(policy).not.toMatch(/unsafe|\*|https?:/);
    expect(Object.fromEntries(headers)).toMatchObject({
      'x-content-type-options': 'nosniff',
      'referrer-policy': 'no-referrer',
    });
    const again = await fetch(`${server.url}/${path}`, { headers: { 'if-none-match': headers.get('etag') } });
    expect(again.status).toBe(304);
  }
  expect(types).toEqual(['200 text/html', '200 image/svg+xml', '200 text/css', '200 text/javascript']);
  expect(await (await fetch(`${server.url}/page/page.js`)).text()).toMatch(/uPlot[\s\S]+Permission is hereby granted/);
  expect((await fetch(`${server.url}/page/..%2fcli.cjs`)).status).toBe(401);
});

test("a request's range counts from its own present, and the query's modifiers replace it", async () => {
  const range = { earliest: '-1h', latest: '-30m', now: (START + 2 * 3600_000) * 1000 };
  const count = async (query) => (await search({ query, ...range })).rows.length;
  expect(await count('index=main')).toBe(30);
  expect(await count('index=main | sort n')).toBe(30);
  expect(await count('index=main earliest=-40m')).toBe(10);
  expect(await count('index=main earliest=0')).toBe(90);
});

test('a read-only request writes nothing, even by a command that only a map makes', async () => {
  const query = '| makeresults | eval c="output"."lookup" | map search="| makeresults | $c$ made"';
  const isMade = () => existsSync(join(server.cwd, '.logidx/lookups/made.csv'));
  expect(await ask('outline', { query })).toMatchObject({ mayWrite: true });
  expect((await search({ query }, { isReadOnly: true })).message).toContain('cannot write the lookup');
  expect(isMade()).toBe(false);
  await search({ query });
  expect(isMade()).toBe(true);
});

test('an incomplete page says why, and what to do', async () => {
  const { incompleteness } = await search({ query: 'casualty' });
  expect(incompleteness).toMatchObject({ code: 'INCOMPLETE', remedy: expect.stringContaining('fsck') });
});
