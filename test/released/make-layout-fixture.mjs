// Writes test/fixtures/layout-1.tar.gz: a store of three small warm buckets, from which the life cycle's model starts.
// Its argument is bin/logidx.cjs of a release that wrote layout 1. It needs tar.

import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { modelLine, RELEASED_LINES } from '../support/model-lines.mjs';

const BUCKETS = 3;
const cwd = mkdtempSync(join(tmpdir(), 'fixture-'));

try {
  mkdirSync(join(cwd, 'store'));
  writeFileSync(join(cwd, 'store/logidx.toml'), '[index.main]\nmerge = false\n');
  for (let bucket = 0, length = RELEASED_LINES / BUCKETS; bucket < BUCKETS; bucket++) {
    const input = Array.from({ length }, (_, i) => `${modelLine(bucket * length + i)}\n`).join('');
    const args = ['--data', 'store', 'ingest', '-', '--host', 'web1'];
    execFileSync(process.execPath, [resolve(process.argv[2]), ...args], { cwd, input });
  }
  const archive = join(import.meta.dirname, '../fixtures/layout-1.tar.gz');
  execFileSync('tar', ['czf', archive, '--numeric-owner', '--exclude=*.holder', 'store'], { cwd });
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
