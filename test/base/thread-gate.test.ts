import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';

/** Node sets `_writeState` while a stream is half made. The thread says so then, and lingers to be ended there. */
const THREAD = `
  import { deflateRawSync, InflateRaw } from 'node:zlib';
  import { inWorkerThread, serve } from './base/threads/rpc.js';
  import { inflate } from './bucket/common/inflate.js';
  function spin(depth, tell) {
    if (depth > 1) return inWorkerThread('thread.cjs').call('spin', depth - 1, undefined, tell);
    Object.defineProperty(InflateRaw.prototype, '_writeState', {
      set(value) {
        Object.defineProperty(this, '_writeState', { value });
        tell(true);
        for (const until = Date.now() + 200; Date.now() < until; );
      },
    });
    for (const slice = deflateRawSync('x'); ; ) inflate(slice, 1);
  }
  serve({ spin }, () => []);`;

const MAIN = `
  import { inWorkerThread } from './base/threads/rpc.js';
  const [end, depth] = process.argv.slice(2);
  const thread = inWorkerThread('thread.cjs');
  const onHalfMade = () => (end === 'exit' ? process.exit(0) : thread.stop());
  thread.call('spin', Number(depth), undefined, onHalfMade).catch(({ message }) => console.log(message));`;

const STOPPED = 'A worker thread stopped before it had answered.\n';

test.each([
  ['is stopped', 'stop', '1', STOPPED],
  ['ends with the thread that started it', 'stop', '2', STOPPED],
  ['ends with its process', 'exit', '2', ''],
])('a thread that %s while it makes a zlib stream does not abort Node', (_what, end, depth, stdout) => {
  const folder = scratch({ 'package.json': JSON.stringify({ imports: { '#dist/*': './*' } }) });
  for (const [name, contents] of Object.entries({ 'thread.cjs': THREAD, 'main.cjs': MAIN })) {
    const stdin = { contents, resolveDir: join(import.meta.dirname, '../../src') };
    const define = { 'import.meta.filename': '__filename' };
    buildSync({ stdin, define, bundle: true, platform: 'node', outfile: join(folder, name) });
  }
  const options = { cwd: folder, encoding: 'utf8', timeout: 60_000 };
  const ended = spawnSync(process.execPath, ['main.cjs', end, depth], options);
  expect(ended).toMatchObject({ status: 0, stdout, stderr: '' });
});
