import { constants, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { disk, unlessMissing } from '../../src/base/file-system.js';
import { scratch } from '../support/scratch.js';

test.runIf(process.platform === 'linux')("a lock's file is open for reading too, as Windows demands", () => {
  const path = join(scratch(), 'ingest.lock');
  onTestFinished(disk.tryLock(path));
  const descriptor = readdirSync('/proc/self/fd').find(
    (name) => unlessMissing(() => readlinkSync(`/proc/self/fd/${name}`)) === path,
  );
  const [, flags] = /^flags:\s+(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${descriptor}`, 'utf8'));
  expect(Number.parseInt(flags, 8) & constants.O_RDWR).toBe(constants.O_RDWR);
  expect(disk.tryLock(path)).toBeUndefined();
});
