/** Saves results by running `logidx search` into a file, so that the file is just what the command would print. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fstatSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { extname } from 'node:path';
import { LogidxError, reasonOf, refuseOption } from '../../../base/errors.js';
import { builtFile } from '../../../base/package.js';
import { formatBytes } from '../../../base/text.js';
import { EXIT } from '../../failure.js';
import { say } from '../../output/streams.js';

const FORMATS: Readonly<Record<string, string>> = {
  '.csv': 'csv',
  '.tsv': 'tsv',
  '.md': 'markdown',
  '.json': 'json',
  '.jsonl': 'json',
  '.ndjson': 'json',
};

export class Saver {
  private readonly underWay = new Set<Promise<string>>();

  constructor(private readonly flags: readonly string[]) {}

  save(query: string, path: string, isOldestFirst: boolean): Promise<string> {
    const saving = this.write(query, path, isOldestFirst).finally(() => this.underWay.delete(saving));
    this.underWay.add(saving);
    return saving;
  }

  saveText(typed: string, text: string): void {
    const file = create(expanded(typed));
    try {
      writeFileSync(file, text);
    } catch (error) {
      refuseOption(`${typed} cannot be written: ${reasonOf(error)}.`, 'Press s, and give another name.');
    } finally {
      closeSync(file);
    }
  }

  async finish(): Promise<void> {
    if (this.underWay.size > 0) say('Still saving. Ctrl-C stops it.');
    for (const saving of [...this.underWay]) say(await saving.catch(reasonOf));
  }

  private async write(query: string, typed: string, isOldestFirst: boolean): Promise<string> {
    const path = expanded(typed);
    const format = FORMATS[extname(path).toLowerCase()];
    const flags = [
      ...this.flags,
      ...(format ? ['--format', format] : []),
      ...(isOldestFirst ? ['--oldest-first'] : []),
    ];
    const file = create(path);
    try {
      const command = [builtFile('cli.cjs'), 'search', ...flags, '--stats', 'none', '--', query];
      const child = spawn(process.execPath, command, { stdio: ['ignore', file, 'pipe'] });
      let said = '';
      child.stderr?.setEncoding('utf8').on('data', (text: string) => {
        said += text;
      });
      const [code] = await once(child, 'close');
      const { size } = fstatSync(file);
      if (code === EXIT.success) return `Saved ${formatBytes(size)} to ${typed}. ${said}`.trim();
      if (size === 0) rmSync(path);
      if (code === EXIT.nothingFound) return 'There are no results to save.';
      const message = size === 0 ? 'Nothing was saved.' : `${typed} has only some of the results.`;
      throw new LogidxError('INCOMPLETE', { message, remedy: said.trim() });
    } finally {
      closeSync(file);
    }
  }
}

const expanded = (path: string): string => path.replace(/^~(?=\/)/, homedir);

function create(path: string): number {
  try {
    return openSync(path, 'wx');
  } catch (error) {
    const message = `${path} cannot be made: ${reasonOf(error)}.`;
    refuseOption(message, 'Press s, and give another name.');
  }
}
