/** The completions and the man page, in the real shells and the real formatter. */

import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { logidx, PATIENCE } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { inTerminal } from '../support/terminal.js';

// biome-ignore format: a table
const COMPLETIONS = [
  ['logidx sea', 'logidx search'],
  ['logidx --data x search error --oldest', '--oldest-first'],
  ['logidx search --format mark', 'markdown'],
  ['logidx search --in my-', 'my-app.log'],
  ['logidx ingest my-', 'ingest my-app.log'],
  ['logidx token rev', 'token revoke'],
  ['logidx token add --ca', '--can'],
  ['logidx completion f', 'completion fish'],
];

const SHELLS = {
  bash: ['bash --norc -i', 'source ./script'],
  zsh: ['zsh -f -i', 'autoload -U compinit; compinit -u -D; source ./script'],
  fish: ['fish --no-config -i', 'set -g fish_autosuggestion_enabled 0; source ./script'],
};

test.each(Object.entries(SHELLS))('%s completes commands, flags, choices and paths', async (name, [shell, setUp]) => {
  const folder = scratch({ 'my-app.log': '' });
  writeFileSync(join(folder, 'script'), logidx(folder, ['completion', name]).stdout);
  const session = inTerminal(folder, [], { shell: `exec ${shell}`, env: { HOME: folder } });
  session.terminal.onData((reply) => session.child.write(reply));
  session.child.write(`${setUp}; echo rea''dy\r`);
  await expect.poll(session.screen, PATIENCE).toContain('ready');
  for (const [typed, completed] of COMPLETIONS) {
    session.child.write(`\x15${typed}\t`);
    await expect.poll(() => session.screen().split('\n').at(-1), PATIENCE).toContain(completed);
  }
});

test('the man page has every command and flag that --help has, and formats with no warning', () => {
  const folder = scratch();
  const input = logidx(folder, ['man']).stdout;
  const { stdout: page, stderr } = spawnSync('groff', ['-man', '-ww', '-Tascii', '-P-cbou', '-rLL=200n'], {
    input,
    encoding: 'utf8',
  });
  expect(stderr).toBe('');
  const help = (...words) => logidx(folder, [...words, '--help']).stdout;
  for (const [, command] of help()
    .split('Commands:')[1]
    .split('\n\n')[0]
    .matchAll(/^ {2}(\w+)/gm)) {
    const section = page
      .split(/^ {3}(?=logidx )/m)
      .filter((text) => new RegExp(`^logidx ${command}\\b`).test(text))
      .join('');
    expect(section, command).not.toBe('');
    for (const [flag] of help(command).matchAll(/(?<=^ {2}(?:-\w, )?)--(?!help|data|version)[\w-]+/gm))
      expect(section).toContain(flag);
  }
  expect(page).toContain('It exits with 0 if there are results');
});
