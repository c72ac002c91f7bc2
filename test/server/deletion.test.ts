import { once } from 'node:events';
import { mkdirSync, readdirSync, readlinkSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { expect, test } from 'vitest';
import { PATIENCE } from '../support/cli.js';
import { asText, logLines, scratch } from '../support/scratch.js';
import { ingestHere, serveHere } from './in-process.js';
import { RUNAWAY, run, startServer, TOKEN } from './support.js';

const JOBS = '/services/search/jobs';

/** The files in a folder that a process has open. They have no names. */
function openFilesIn(folder, { child: { pid } }) {
  const targetOf = (name) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${name}`);
    } catch {
      return '';
    }
  };
  return process.platform === 'linux'
    ? readdirSync(`/proc/${pid}/fd`)
        .map(targetOf)
        .filter((path) => path.startsWith(folder))
    : [];
}

test('after a delete or a forget, no job or export gives the text, and no temporary file has it', async () => {
  const cwd = scratch({
    'a.log': asText([...logLines('hunter2', 0, 1000), ...logLines('kept', 1000, 1)]),
    'b.log': asText(logLines('hunter3', 2000, 1000)),
  });
  await ingestHere(cwd, ['a.log', 'b.log']);
  const temporary = scratch();
  const server = await startServer({ cwd, env: { TMPDIR: temporary } });
  const start = async (search, exec_mode) => (await server.form(JOBS, { search, exec_mode })).json.sid;

  for (const [secret, command] of [
    ['hunter2', ['delete', 'hunter2']],
    ['hunter3', ['forget', 'b.log']],
  ]) {
    const done = await start(secret, 'blocking');
    const search = `${secret} | eval a="xxx", ${Array(4).fill('a=a.a.a.a.a.a.a.a.a.a')}`;
    const exporting = get(`${server.url}${JOBS}/export?${new URLSearchParams({ search, output_mode: 'json' })}`, {
      auth: `x:${TOKEN}`,
    });
    const [unread] = await once(exporting, 'response');
    expect(unread.statusCode).toBe(200);
    await run(cwd, [...command, '--dry-run']);
    expect((await server.call(`${JOBS}/${done}/results`)).text).toContain(`${secret} line`);
    if (process.platform === 'linux') expect(openFilesIn(temporary, server)).not.toEqual([]);

    const running = await start(`${secret} | append [ ${RUNAWAY} ]`, 'normal');
    expect((await run(cwd, [...command, '--yes'])).status).toBe(0);
    for (const sid of [done, running]) {
      for (const part of ['results', 'events', 'results_preview']) {
        const { status, text } = await server.call(`${JOBS}/${sid}/${part}`);
        expect([status, text]).toEqual([410, expect.stringMatching(/may have been deleted.*again/)]);
      }
      expect((await server.call(`${JOBS}/${sid}`)).json.entry[0].content).toMatchObject({
        dispatchState: 'FAILED',
        resultCount: 0,
      });
    }
    await expect(once(unread.resume(), 'end')).rejects.toThrow('aborted');
    await expect.poll(() => openFilesIn(temporary, server), PATIENCE).toEqual([]);
  }

  const later = await start('*', 'blocking');
  expect((await server.call(`${JOBS}/${later}/results?output_mode=raw`)).text).toBe(asText(logLines('kept', 1000, 1)));
  mkdirSync(`${cwd}/.logidx/indexes/main/catalog.new`);
  expect((await run(cwd, ['delete', 'kept', '--yes'])).stdout).toContain('Deleted 1 of 1 event, and then stopped.');
  expect((await server.call(`${JOBS}/${later}/results`)).status).toBe(410);

  await start('| makeresults count=10000', 'blocking');
  await server.end('SIGKILL');
  expect(readdirSync(temporary)).toEqual([]);
});

test('a deletion is noticed even where the server cannot make its cache folder, as on a full disk', async () => {
  const cwd = scratch({ 'a.log': asText(logLines('hunter2', 0, 3)) });
  await ingestHere(cwd, ['a.log']);
  writeFileSync(`${cwd}/.logidx/cache`, '');
  const server = await serveHere({ cwd });
  const { sid } = (await server.form(JOBS, { search: '*', exec_mode: 'blocking' })).json;
  expect((await server.call(`${JOBS}/${sid}/results`)).json.results).toHaveLength(3);
  await run(cwd, ['delete', 'hunter2', '--yes']);
  expect((await server.call(`${JOBS}/${sid}/results`)).status).toBe(410);
});
