/** Standard output and standard error. */

import { LogidxError, reasonOf, systemCode } from '../../base/errors.js';
import { printable } from '../../base/text.js';

let isWatching = false;

/** A failed write is also an event, which would end the process if nothing listened. */
function watchErrors(): void {
  if (isWatching) return;
  isWatching = true;
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
}

/** Writes results. Resolves to false once the reader has gone, as `head` does. */
export function print(output: string | Uint8Array): Promise<boolean> {
  watchErrors();
  return new Promise((resolve, reject) =>
    process.stdout.write(output, (error) => {
      if (!error || systemCode(error) === 'EPIPE') return resolve(!error);
      const message = `The results cannot be written: ${reasonOf(error)}.`;
      reject(new LogidxError('STORE_IO', { message, remedy: 'Send them somewhere that has room.', cause: error }));
    }),
  );
}

export function printLines(lines: readonly string[]): Promise<boolean> {
  return print(lines.map((line) => `${line}\n`).join(''));
}

/** Tells the user something that is not a result. It may quote a log or a path, so it is made safe. */
export function say(text: string): void {
  sayStyled(printable(text));
}

/** For text that is safe already, and may have colours. */
export function sayStyled(text: string): void {
  watchErrors();
  process.stderr.write(`${text}\n`);
}

/** Whether a person is looking at both streams, so that Ink is worth loading. */
export function isInteractive(): boolean {
  return Boolean(process.stdout.isTTY && process.stderr.isTTY) && process.env.TERM !== 'dumb';
}
