import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { escapeRegExp } from '../src/base/text.js';
import { BIN, environment, ROOT } from './support/cli.js';
import { scratch } from './support/scratch.js';

test("the tutorial's commands give what it shows", () => {
  const folder = scratch();
  cpSync(join(ROOT, 'sample-logs'), join(folder, 'sample-logs'), { recursive: true });
  const steps = [...readFileSync(join(ROOT, 'docs/tutorial.md'), 'utf8').matchAll(/^\$ (.*)\n([^$`]*)/gm)];
  expect(steps.length).toBeGreaterThan(5);
  for (const [, command, shown] of steps) {
    const script = `logidx() { "$NODE" "$BIN" "$@"; }; ${command}`;
    const env = environment({ NODE: process.execPath, BIN });
    const { status, stdout, stderr } = spawnSync('sh', ['-c', script], { cwd: folder, env, encoding: 'utf8' });
    expect(status, `${command}\n${stderr}`).toBe(0);
    const pieces = shown.trim().split(/\s*\.\.\.\s*/);
    expect(stdout.trim(), command).toMatch(new RegExp(`^${pieces.map(escapeRegExp).join('.*')}$`, 's'));
  }
});
