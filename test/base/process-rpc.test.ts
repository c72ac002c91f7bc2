import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect } from 'vitest';
import { onPosix } from '../support/posix.js';
import { scratch } from '../support/scratch.js';

const CHILD = `
  import { serveParent } from './base/threads/process-rpc.js';
  serveParent({
    fill() { for (const kept = []; ; ) kept.push(new Array(1e6).fill(0.5)); },
    echo: (value) => value,
  });`;

const MAIN = `
  import { WorkerPool } from './base/threads/worker-pool.js';
  import { inChildProcess } from './base/threads/process-rpc.js';
  const workers = new WorkerPool(() => inChildProcess('child.cjs', { heapMegabytes: 32, outOfMemory: () => new Error('full') }));
  const call = (name) => workers.use((worker) => worker.call(name, 'well')).then(console.log, ({ message }) => console.log(message));
  call('fill').then(() => call('echo'));`;

onPosix(
  'a child that V8 aborts fails its call, with no trace or core file, and an idle one lets its parent end',
  () => {
    const folder = scratch({ 'package.json': JSON.stringify({ imports: { '#dist/*': './*' } }) });
    for (const [name, contents] of Object.entries({ 'child.cjs': CHILD, 'main.cjs': MAIN })) {
      const stdin = { contents, resolveDir: join(import.meta.dirname, '../../src') };
      const define = { 'import.meta.filename': '__filename' };
      buildSync({ stdin, define, bundle: true, platform: 'node', outfile: join(folder, name) });
    }
    const withCores = ['-c', 'ulimit -c "$(ulimit -Hc)"; exec "$@"', 'sh', process.execPath, 'main.cjs'];
    const ended = spawnSync('sh', withCores, { cwd: folder, encoding: 'utf8', timeout: 60_000 });
    expect(ended).toMatchObject({ status: 0, stdout: 'full\nwell\n', stderr: '' });
    expect(readdirSync(folder).sort()).toEqual(['child.cjs', 'main.cjs', 'package.json']);
  },
);
