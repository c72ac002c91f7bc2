import { resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { open } from '../../src/index.js';
import { serve } from '../../src/server/serve.js';
import { scratch } from '../support/scratch.js';
import { clientOf, TOKEN } from './support.js';

/** As `startServer`, but in this process, which is much quicker. It takes the options of `serve`, and not flags. */
export async function serveHere({ cwd = scratch(), ...options } = {}) {
  const server = { stderr: '' };
  const log = (message) => (server.stderr += `${message}\n`);
  const { folder } = await open(`${cwd}/.logidx`);
  const { url, stop, ...rest } = await serve(folder, { bind: '127.0.0.1', port: 0, token: TOKEN, log, ...options });
  let stopped;
  server.stop = () => (stopped ??= stop());
  onTestFinished(server.stop);
  return Object.assign(server, rest, clientOf(cwd, url));
}

/** Ingests paths within `cwd` into its store. */
export async function ingestHere(cwd, paths, options) {
  const store = await open(`${cwd}/.logidx`);
  await store.ingest(
    paths.map((path) => resolve(cwd, path)),
    options,
  );
}
