import { expect, test } from 'vitest';
import { storeOf } from '../../support/memory-store.js';
import { collect } from '../../support/scratch.js';

async function patternsOf(lines, command = 'patterns') {
  return collect((await storeOf(lines)).search(`* | ${command}`));
}
const counts = (rows) => rows.map(({ pattern, count }) => `${count} ${pattern}`);

test('a pattern has its count, its first and last times, and its earliest event', async () => {
  const lines = ['main', 'Lease keeper', 'pool-1'].map(
    (thread, i) => `2026-03-14 09:00:0${i},1 WARN [${thread}] a.Client: Moved to 10.0.0.${i}:80\n\tat x${i}`,
  );
  expect(await patternsOf(lines)).toEqual([
    {
      pattern: 'WARN a.Client: Moved to <*>',
      count: '3',
      first: '1970-01-01T00:00:00.000Z',
      last: '1970-01-01T00:00:02.000Z',
      example: lines[0],
    },
  ]);
});

test('names vary, and words that say what happened do not', async () => {
  const names = ['ann', 'bob', 'cy', 'dee'];
  const lines = [
    ...names.flatMap((name) =>
      ['Failed', 'Accepted'].map((verb) => `Mar 14 09:00:01 oak sshd[1]: ${verb} password for ${name}`),
    ),
    ...names.map((name) => `2026-03-14T09:00:01Z level=info user=${name} msg="page served"`),
    ...names.map((name, i) => `{"level":50,"msg":"order ${i} lost","user":"${name}"}`),
    ...[200, 200, 500].map((status, i) => `::1 - - [14/Mar/2026:09:00:01 +0000] "GET /p/${i}?x HTTP/1.1" ${status} 1`),
    'the link is up',
    'the link is down',
  ];
  expect(counts(await patternsOf(lines))).toEqual([
    '4 error order <*> lost',
    '4 level=info user=<*> msg="page served"',
    '4 sshd: Accepted password for <*>',
    '4 sshd: Failed password for <*>',
    '2 200 GET /p/<*>',
    '1 500 GET /p/<*>',
    '1 the link is down',
    '1 the link is up',
  ]);
});

test('a part of a path that takes many values varies, whatever the status', async () => {
  const request = (path, status) => `::1 - - [14/Mar/2026:09:00:01 +0000] "GET ${path} HTTP/1.1" ${status} 1`;
  const lines = Array.from({ length: 30 }, (_, i) => request(`/v2/users/${'a'.repeat(i + 1)}/cart`, i ? 200 : 503));
  expect(counts(await patternsOf(lines))).toEqual(['29 200 GET /v2/users/<*>/cart', '1 503 GET /v2/users/<*>/cart']);
});

test('groups share their templates, and another field can be the text', async () => {
  const lines = ['ann', 'bob', 'cy', 'dee'].map((name, i) => ({
    text: `why="no seat for ${name}"`,
    host: `h${i >> 1}`,
  }));
  expect(await patternsOf(lines, 'patterns field=why BY host | table host pattern count')).toEqual([
    { host: 'h0', pattern: 'no seat for <*>', count: '2' },
    { host: 'h1', pattern: 'no seat for <*>', count: '2' },
  ]);
});

test('past its limit the rarest are counted together, and it says so', async () => {
  const word = (i) => String(i).replace(/\d/g, (digit) => 'ghijklmnop'[digit]);
  const search = (await storeOf([])).search(
    `| makeresults format=csv data="m\n${Array.from({ length: 25_000 }, (_, i) => (i % 10 ? word(i) : 'common')).join('\n')}" | patterns field=m`,
  );
  const rows = await collect(search);
  expect(rows.length).toBeLessThan(20_003);
  expect(rows.reduce((sum, { count }) => sum + Number(count), 0)).toBe(25_000);
  expect(counts(rows)).toContain('2500 common');
  expect(search.warnings.join()).toContain('(other)');
});
