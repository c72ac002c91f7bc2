import { createReadStream, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { MemoryDisk } from '../support/memory-disk.js';
import { scratch } from '../support/scratch.js';

const FOLDER = join(import.meta.dirname, '../fixtures');

export const FIXTURES = readdirSync(FOLDER).filter((name) => /^format-\d+\.tar\.gz$/.test(name));

async function* entriesOf(fixture) {
  for await (const entry of createReadStream(join(FOLDER, fixture)).pipe(createGunzip()).pipe(extract()))
    yield { name: entry.header.name, isFile: entry.header.type === 'file', content: await buffer(entry) };
}

/** A new folder with the fixture's content, and these files. */
export async function unpack(fixture, files = {}) {
  const folder = scratch(files);
  for await (const { name, isFile, content } of entriesOf(fixture)) {
    const path = join(folder, name);
    mkdirSync(isFile ? dirname(path) : path, { recursive: true });
    if (isFile) writeFileSync(path, content);
  }
  return folder;
}

/** A disk in memory with the fixture's content, all of it synced. */
export async function unpackInMemory(fixture) {
  const disk = new MemoryDisk();
  for await (const { name, isFile, content } of entriesOf(fixture)) {
    if (isFile) disk.open(`/${name}`, 'create').write(0, content);
    else disk.makeFolder(`/${name}`);
  }
  return disk.afterPowerCut(() => true);
}
