// Writes sample-logs/, or the folder given. The text is the same on every run.
//
//   node bench/sample-logs/make.mjs [DIR]

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { list } from '../random.mjs';
import { HEADERS } from './formats.mjs';
import { incident } from './incident.mjs';
import { ordinaryDay } from './ordinary.mjs';
import { DAYS } from './world.mjs';

const folder = process.argv[2] ?? join(import.meta.dirname, '../../sample-logs');
const events = [...incident(), ...list(DAYS, (day) => [...ordinaryDay(day)]).flat()];

const texts = new Map([...HEADERS].map(([file, header]) => [file, `${header}\n`]));
for (const { file, text } of events.sort((a, b) => a.time - b.time)) {
  texts.set(file, `${texts.get(file) ?? ''}${text}\n`);
}
for (const [file, text] of texts) {
  const path = join(folder, file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, file.endsWith('.gz') ? gzipSync(text) : text);
}
