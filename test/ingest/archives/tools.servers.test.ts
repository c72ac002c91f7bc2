/** Archives made by the real tools. What its own tool calls sound is read whole, with no error. */

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../support/scratch.js';
import { logText } from './makers.js';
import { read } from './reading.js';

const LOG = logText(300);
const ZEROS = 'head -c 1024 /dev/zero';
const SPARSE = 'truncate -s 1M s; cat a >> s; truncate -s 2M s';

const MADE = {
  'tar -tf': [
    ...['v7', 'ustar', 'gnu', 'pax'].map((format) => `tar --format=${format} -cf out a empty`),
    'tar -b1 -cf - a | head -c -512 > out',
    'tar -b1 -cf - a | head -c -1024 | gzip > out',
    'ln a link; tar -cf out a link',
    `${SPARSE}; tar -Scf out s`,
    ...['0.0', '0.1', '1.0'].map((version) => `${SPARSE}; tar --format=pax --sparse-version=${version} -Scf out s`),
  ],
  'unzip -t': [
    'zip -q - a empty | cat > out',
    `zip -q -fz z.zip a empty; (cat z.zip; ${ZEROS}) > out`,
    'zip -q -s 10m z.zip a; mv z.zip out',
  ],
  'gzip -t': [`(gzip -c empty a empty; ${ZEROS}) > out`],
  'xz -t': [`(xz -C sha256 --block-size=5000 -c empty a; ${ZEROS}) > out`],
};

test.each(Object.entries(MADE).flatMap(([check, commands]) => commands.map((command) => [command, check])))(
  '%s',
  async (command, check) => {
    const cwd = scratch({ a: LOG, empty: '' });
    execFileSync('sh', ['-ec', `${command}; ${check} out`], { cwd });
    for (const asFile of [true, false]) {
      const { texts, notices } = await read(readFileSync(join(cwd, 'out')), { asFile });
      expect(notices.filter((notice) => !notice.includes('hard link'))).toEqual([]);
      expect(Object.values(texts).join('').replaceAll('\0', '')).toBe(LOG);
    }
  },
);
