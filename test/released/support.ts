import { createReadStream, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { scratch } from '../support/scratch.js';

const FOLDER = join(import.meta.dirname, '../fixtures');

export const FIXTURES = readdirSync(FOLDER).filter((name) => /^format-\d+\.tar\.gz$/.test(name));

/** A new folder with the fixture's content, and these files. */
export async function unpack(fixture, files = {}) {
  const folder = scratch(files);
  for await (const entry of createReadStream(join(FOLDER, fixture)).pipe(createGunzip()).pipe(extract())) {
    const path = join(folder, entry.header.name);
    const content = await buffer(entry);
    const isFile = entry.header.type === 'file';
    mkdirSync(isFile ? dirname(path) : path, { recursive: true });
    if (isFile) writeFileSync(path, content);
  }
  return folder;
}
