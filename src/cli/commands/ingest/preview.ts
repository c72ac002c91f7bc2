/** `ingest --dry-run`: prints how each source would be read. */

import { printable } from '../../../base/text.js';
import type { IngestOptions, Store } from '../../../index.js';
import { type Preview, preview } from '../../../ingest/preview.js';
import { type Screen, screenOf } from '../../../render/screen.js';
import { isoTime } from '../../../time/calendar.js';
import { EXIT } from '../../failure.js';
import { shortPath } from '../../output/notices.js';
import { printLines } from '../../output/streams.js';

const CHARACTERS_SHOWN = 160;

export async function runPreview(store: Store, paths: readonly string[], options: IngestOptions): Promise<void> {
  const screen = screenOf(process.stdout);
  let lastName: string | undefined;
  for await (const item of preview(store.folder, paths, options)) {
    if ('level' in item && item.level === 'problem') process.exitCode = EXIT.failure;
    const details = 'level' in item ? [printable(item.message)] : previewLines(item, screen);
    const heading = item.name === lastName ? [] : [screen.paint('bold', printable(shortPath(item.name)))];
    lastName = item.name;
    if (!(await printLines([...heading, ...details.map((line) => `  ${line}`)]))) return;
  }
}

function previewLines({ source, sourcetype, index, guesses, events }: Preview, screen: Screen): string[] {
  return [
    printable(`sourcetype=${sourcetype} index=${index}${source === undefined ? '' : ` source=${source}`}`),
    ...guesses.map((guess) => screen.paint('yellow', printable(guess))),
    ...events.map(({ time, line, text }) => {
      const [first, ...others] = text.split('\n');
      const cut = first.length > CHARACTERS_SHOWN ? '…' : '';
      const more = others.length > 0 ? screen.paint('dim', ` (${others.length + 1} lines)`) : '';
      const start = printable(first.slice(0, CHARACTERS_SHOWN).toWellFormed());
      return `${screen.paint('dim', `line ${line}`)} ${screen.paint('cyan', isoTime(time))} ${start}${cut}${more}`;
    }),
  ];
}
