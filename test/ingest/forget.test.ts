import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startServer } from '../server/support.js';
import { logidx } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

test('forget leaves events of the same source that were sent or imported, even with its checkpoints lost', async () => {
  const cwd = scratch({ 'app.log': 'imported\n' });
  const ok = (args, input = undefined) => {
    const { status, stdout, stderr } = logidx(cwd, args.split(' '), { input });
    expect(status, stderr).toBe(0);
    return stdout;
  };
  ok('ingest app.log - --data other', 'imported pipe\n');
  ok('export * --output all.tar --data other');
  ok('import all.tar');
  const server = await startServer({ cwd });
  await server.post([
    { event: 'sent', source: join(cwd, 'app.log') },
    { event: 'sent pipe', source: 'stdin' },
    { event: 'forwarded', source: join(cwd, 'app.log'), logidx_source: { id: '0123456789ab' }, logidx_line: 1 },
  ]);
  await server.end('SIGINT');

  const others = ['forwarded', 'imported', 'imported pipe', 'sent', 'sent pipe'];
  const found = () => ok('search *').trimEnd().split('\n').sort();
  writeFileSync(join(cwd, 'app.log'), 'local\n');
  ok('ingest app.log -', 'first pipe\n');
  ok('ingest -', 'second pipe\n');
  ok('forget app.log stdin --yes');
  expect(found()).toEqual(others);

  ok('ingest app.log');
  for (const name of ['catalog', 'catalog.spare']) rmSync(join(cwd, '.logidx/indexes/main', name));
  ok('fsck --repair');
  ok('forget app.log --yes');
  expect(found()).toEqual(others);
});
