/** The page and a report, in real Chromium. Every test also fails on a script error, a policy violation or a stray request. */

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { grant, RUNAWAY, run, serverForFile, TOKEN } from '../server/support.js';
import { startChromium } from '../support/chromium.mjs';
import { logidx, PATIENCE } from '../support/cli.js';
import { EVENTS, fillStore, HOSTILE, HOSTILE_FIELD, LONG_VALUE } from './support.js';

const server = serverForFile({ prepare: fillStore });
let browser;
beforeAll(async () => {
  browser = await startChromium();
});
afterAll(() => browser?.close());

const linkTo = (search) => `${server.url}/#${new URLSearchParams(search)}`;
const searchIn = (url) => Object.fromEntries(new URLSearchParams(new URL(url).hash.slice(1)));
const sees = (locator) => expect.poll(() => locator.allTextContents(), PATIENCE);
const counts = (page, text) => sees(page.locator('.status b')).toEqual([text]);
const press = (page, name) => page.getByRole('button', { name, exact: true }).first().click();
const numbers = async (page) =>
  (await page.locator('.text').allTextContents()).map((text) => Number(/n=(\d+)/.exec(text)[1]));

async function visit(url, { token = TOKEN, ...options } = {}) {
  const context = await browser.newContext({ timezoneId: 'UTC', ...options });
  const problems = [];
  context.on('weberror', (error) => problems.push(String(error.error())));
  context.on('request', (request) => {
    const isOwn = url.startsWith('file:') ? request.url() === url : request.url().startsWith(`${server.url}/`);
    if (!isOwn || request.url().includes(TOKEN)) problems.push(`request for ${request.url()}`);
  });
  await context.exposeFunction('violated', (directive) => problems.push(`violated ${directive}`));
  await context.addInitScript(() =>
    addEventListener('securitypolicyviolation', (event) => violated(event.violatedDirective)),
  );
  const page = await context.newPage();
  onTestFinished(async () => {
    const hacked = await page.evaluate(() => window.hacked);
    await context.close();
    expect([problems, hacked, page.url().includes(TOKEN)]).toEqual([[], undefined, false]);
  });
  await page.goto(url);
  if (token) await signIn(page, token);
  return page;
}

async function signIn(page, token) {
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
}

async function search(page, query) {
  await page.getByLabel('Query').fill(query);
  await page.keyboard.press('Enter');
}

test('a wrong token is refused in plain words, and a revoked one signs the reader out', async () => {
  const page = await visit(linkTo({ q: 'index=main' }), { token: 'wrong' });
  await sees(page.getByRole('alert')).toEqual([expect.stringContaining('does not accept this token')]);
  await signIn(page, await grant(server.cwd, 'sender', 'ingest'));
  await sees(page.getByRole('alert')).toEqual([expect.stringContaining('may only ingest')]);
  await signIn(page, await grant(server.cwd, 'reader', 'search'));
  await counts(page, '600 events');
  await run(server.cwd, ['token', 'revoke', 'reader']);
  await page.reload();
  await sees(page.getByRole('alert')).toEqual([expect.stringContaining('does not accept this token')]);
  expect(await page.evaluate(() => sessionStorage.length + localStorage.length)).toBe(0);
});

test('events page on, unfold, and filter by their fields', async () => {
  const page = await visit(`${server.url}/`);
  await page.getByRole('link', { name: 'by user' }).waitFor();
  await search(page, 'index=main user=bob');
  await counts(page, '200 events');
  await page.getByRole('button', { name: 'Load more' }).click();
  const bobs = EVENTS.filter(({ user }) => user === 'bob').map(({ n }) => n);
  await expect.poll(() => numbers(page), PATIENCE).toEqual(bobs.toReversed());
  expect(await page.locator('mark').first().textContent()).toBe('user=bob');

  for (const [action, result] of [
    ['Exclude level=info', '20 events'],
    ['Include n=598', '1 event'],
    ['Top values of msg', '2 rows'],
    ['Show all events around this time', '1 event'],
  ]) {
    await page.locator('summary').first().click();
    await press(page, action);
    await counts(page, result);
    await page.goBack();
    await counts(page, '200 events');
  }
});

test('dragging the histogram zooms, the link gives the same in another zone, and Back undoes it', async () => {
  const page = await visit(linkTo({ q: 'index=main' }), { timezoneId: 'Asia/Tokyo' });
  await counts(page, '600 events');
  const { x, y, width } = await page.locator('.u-over').boundingBox();
  await page.mouse.move(x + width * 0.203, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.297, y + 20, { steps: 3 });
  await page.mouse.up();
  await counts(page, '60 events');
  expect(searchIn(page.url())).toEqual({
    q: 'index=main',
    earliest: '2026-03-14T11:00',
    latest: '2026-03-14T12:00',
    tz: 'Asia/Tokyo',
  });

  const pasted = await visit(page.url(), { timezoneId: 'America/Lima' });
  await counts(pasted, '60 events');
  await pasted.reload();
  await counts(pasted, '60 events');
  expect(await numbers(pasted)).toEqual(
    EVENTS.slice(120, 180)
      .map(({ n }) => n)
      .reverse(),
  );
  expect(await pasted.locator('time').first().textContent()).toBe('2026-03-14 11:59:00.000');
  await page.goBack();
  await counts(page, '600 events');
});

test('a shared link fixes a relative range', async () => {
  const page = await visit(linkTo({ q: 'index=main', earliest: 'newest-30m', view: 'patterns' }));
  await counts(page, '31 events');
  await press(page, 'Share');
  const link = await page.getByLabel('Link with the times fixed').inputValue();
  expect(searchIn(link)).toMatchObject({
    earliest: '2026-03-14T09:29',
    latest: '2026-03-14T09:59:01',
    view: 'patterns',
  });
  await page.keyboard.press('Escape');
  await page.goto(link);
  await sees(page.locator('.status')).toEqual([expect.stringContaining('31 events2026-03-14 09:29 to 09:59:01')]);
});

test('rows of tables, charts and patterns lead to their events', async () => {
  const page = await visit(linkTo({ q: 'index=main error | stats count, max(n) as last by user' }));
  await press(page, 'last');
  await sees(page.locator('tbody tr')).toEqual(['cy20590', 'bob20580', 'ann20570']);
  await press(page, 'bob');
  await counts(page, '20 events');
  expect(searchIn(page.url()).q).toBe('index=main error user=CASE(bob)');

  await search(page, 'index=main | timechart span=1h count by user');
  await page.getByRole('application', { name: 'Chart of the table' }).locator('canvas').waitFor();
  await press(page, '2026-03-14 03:00:00');
  await counts(page, '60 events');
  await page.getByRole('link', { name: 'Patterns' }).click();
  await page.getByRole('button', { name: /^level=error/ }).click();
  await counts(page, '6 events');
  await page.getByRole('link', { name: 'Buckets' }).click();
  await page.getByText('Searched: nothing ruled it out').waitFor();
});

test('it works by keyboard alone', async () => {
  const page = await visit(linkTo({ q: 'index=odd' }));
  const { keyboard } = page;
  const tabTo = async (selector) => {
    await page.locator(selector).first().waitFor();
    const isThere = () => page.evaluate((wanted) => document.activeElement.matches(wanted), selector);
    for (let i = 0; i < 30 && !(await isThere()); i++) await keyboard.press('Tab');
    expect(await isThere(), selector).toBe(true);
  };
  await counts(page, '2 events');
  await keyboard.press('/');
  await keyboard.press('ControlOrMeta+a');
  await keyboard.type('index=main\n');
  await counts(page, '600 events');
  await tabTo('.plot:has(canvas)');
  for (const key of ['Home', 'ArrowRight', 'Shift+ArrowRight', 'Enter']) await keyboard.press(key);
  await counts(page, '10 events');
  await tabTo('summary');
  for (const key of ['ArrowDown', 'Enter']) await keyboard.press(key);
  await tabTo('[aria-label="Include n=13"]');
  await keyboard.press('Enter');
  await counts(page, '1 event');
});

test('an arrow key in a list waits for Enter, and the last "Load more" keeps the focus near', async () => {
  const page = await visit(linkTo({ q: 'index=main', earliest: '2026-03-14T09:00' }));
  await counts(page, '60 events');
  const range = page.getByLabel('Time range');
  for (const key of ['ArrowUp', 'ArrowDown']) await range.press(key);
  expect(await page.getByLabel('From', { exact: true }).inputValue()).toBe('2026-03-14T09:00');
  await range.press('Home');
  expect(searchIn(page.url()).earliest).toBe('2026-03-14T09:00');
  await range.press('Enter');
  await counts(page, '600 events');

  await search(page, '| makeresults count=1001');
  await page.getByRole('button', { name: 'Load more' }).press('Enter');
  await counts(page, '1,001 rows');
  expect(await page.evaluate(() => document.activeElement.matches('main *'))).toBe(true);
});

test('hostile text stays text, in events, names, tables, patterns and errors, and fits a phone', async () => {
  const page = await visit(linkTo({ q: 'index=odd hostile' }), {
    viewport: { width: 360, height: 700 },
    colorScheme: 'dark',
  });
  const expectTame = async (locator, text) => {
    await sees(locator).toContainEqual(expect.stringContaining(text));
    expect(await page.locator('body :is(img, script)').count()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  };
  await page.locator('summary').click();
  await expectTame(page.locator('.fields tr'), HOSTILE_FIELD + HOSTILE);
  await press(page, `Include ${HOSTILE_FIELD}=${HOSTILE}`);
  await expectTame(page.locator('.text'), HOSTILE);
  await page.getByRole('link', { name: 'Patterns' }).click();
  await expectTame(page.locator('.pattern'), '<script>');
  await search(page, 'index=odd hostile earliest=2026-03-13 latest=2026-03-14 | timechart span=1h count by msg');
  await expectTame(page.locator('figcaption'), HOSTILE);
  await expectTame(page.locator('th'), HOSTILE);
  await search(page, `| savedsearch "${HOSTILE}"`);
  await expectTame(page.getByRole('alert'), HOSTILE);
});

test('a long event unfolds whole', async () => {
  const page = await visit(linkTo({ q: 'index=odd lengthy' }));
  await page.locator('summary').click();
  await sees(page.locator('.fields td')).toContain(LONG_VALUE);
});

test('a search that is wrong, incomplete, stopped or cut off never looks empty', async () => {
  const page = await visit(linkTo({ q: 'index=main absent' }));
  await sees(page.locator('.empty')).toEqual(['No results.']);
  const expectTold = async (text) => {
    await sees(page.locator('.notice')).toContainEqual(expect.stringContaining(text));
    expect(await page.getByText('No results.').count()).toBe(0);
  };
  await search(page, 'error | stast count');
  await expectTold('column 9');
  await sees(page.locator('.notice mark')).toEqual(['stast']);
  await search(page, 'casualty');
  await expectTold('The answer is incomplete');
  await counts(page, '0 events, incomplete');

  await search(page, RUNAWAY);
  await counts(page, 'Searching…');
  await expect.poll(() => server.metric('searches_running'), PATIENCE).toBe(1);
  await press(page, 'Stop');
  await expectTold('stopped before it finished');
  await expect.poll(() => server.metric('searches_running'), PATIENCE).toBe(0);

  // A proxy can end a reply that broke off as if it were whole.
  const part = { kind: 'part', value: { rows: [], isEnd: false, warnings: [] } };
  await page.route('**/ask', (route) =>
    route.request().postDataJSON().name === 'search'
      ? route.fulfill({ body: `${JSON.stringify(part)}\n` })
      : route.continue(),
  );
  await search(page, 'index=main n=7');
  await expectTold('broke before the answer was whole');
  await page.unroute('**/ask');
  await press(page, 'Try again');
  await counts(page, '1 event');
});

test('a link, a reload or Back never writes', async () => {
  const lookup = (name) => join(server.cwd, `.logidx/lookups/${name}.csv`);
  const page = await visit(linkTo({ q: 'index=odd' }));
  const waits = (query) => sees(page.locator('.notice:has(button) pre')).toEqual([query]);
  await counts(page, '2 events');
  for (const q of [
    '| savedsearch writer',
    'index=main [| makeresults | outputlookup inner | fields n]',
    '| makeresults | eval c="output"."lookup" | map search="| makeresults | $c$ mapped"',
  ]) {
    await page.goto(linkTo({ q }));
    await waits(q);
  }
  expect(['saved', 'inner', 'mapped'].filter((name) => existsSync(lookup(name)))).toEqual([]);

  const q = 'index=main n=7 | table n | outputlookup append=true once';
  await page.goto(linkTo({ q, earliest: '2026-03-01' }));
  await waits(q);
  for (const label of ['From', 'Query']) {
    await page.getByLabel(label, { exact: true }).press('Enter');
    await waits(q);
  }
  await press(page, 'Run it');
  await counts(page, '1 row');
  await page.reload();
  await waits(q);
  await search(page, 'index=odd');
  await counts(page, '2 events');
  await page.goBack();
  await waits(q);
  expect(readFileSync(lookup('once'), 'utf8')).toBe('"n"\n"7"\n');
});

test('a report opens from a file, with its events, tables, charts and failures', async () => {
  const saved = ['by user', 'hourly', 'needy'].flatMap((name) => ['--saved', name]);
  const args = ['search', 'hostile OR casualty', ...saved, '--format', 'html', '--tz', '+05:30', '--title', HOSTILE];
  const path = join(server.cwd, 'report.html');
  writeFileSync(path, logidx(server.cwd, args).stdout);
  const page = await visit(pathToFileURL(path).href, { token: null });
  await sees(page.locator('.status b')).toEqual(['1 event, incomplete', '3 rows', '10 rows']);
  expect([await page.title(), await page.locator('h1').textContent()]).toEqual([HOSTILE, HOSTILE]);
  await sees(page.getByRole('alert')).toEqual(
    ['2 of its 4 searches', 'The answer is incomplete', 'needs who=VALUE'].map((text) => expect.stringContaining(text)),
  );
  await sees(page.locator('section').nth(1).locator('tbody tr')).toEqual(['ann20', 'bob20', 'cy20']);
  await sees(page.locator('time')).toEqual(['2026-03-13 05:30:00.000']);
  await page.locator('summary').click();
  await sees(page.locator('.fields tr')).toContain(HOSTILE_FIELD + HOSTILE);
  await expect.poll(() => page.locator('canvas').count(), PATIENCE).toBe(2);
  // The style sheet passed the policy too.
  expect(await page.locator('summary').evaluate((line) => getComputedStyle(line).display)).toBe('grid');
});
