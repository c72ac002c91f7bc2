/** Standard output and standard error. */

import { fstatSync, writeSync } from 'node:fs';
import { LogidxError, reasonOf, systemCode } from '../../base/errors.js';
import { printable } from '../../base/text.js';
import type { Zone } from '../../time/zone.js';
import { type Screen, screenOf } from '../../ui/text/screen.js';

const STDOUT = 1;
const STDERR = 2;
const FULL_PIPE_PAUSE_MS = 1;

/** Node's own streams take a tenth of a small search's time to set up, so only a terminal gets one. */
function terminalAt(descriptor: number): NodeJS.WriteStream | undefined {
  if (!fstatSync(descriptor).isCharacterDevice()) return undefined;
  const stream = descriptor === STDOUT ? process.stdout : process.stderr;
  return stream.isTTY ? stream : undefined;
}

export function outputScreen(zone?: Zone): Screen {
  return screenOf(terminalAt(STDOUT), zone);
}

function write(descriptor: number, output: string | Uint8Array): void {
  const terminal = terminalAt(descriptor);
  // A failed write is also an event, which would end the process if nothing listened.
  if (terminal?.listenerCount('error') === 0) terminal.on('error', () => {});
  if (terminal) return void terminal.write(output);
  const bytes = typeof output === 'string' ? Buffer.from(output) : output;
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(descriptor, bytes, done);
    } catch (error) {
      // Whoever shares the pipe may have made it non-blocking.
      if (systemCode(error) !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FULL_PIPE_PAUSE_MS);
    }
  }
}

/** Writes results. Resolves to false once the reader has gone, as `head` does. */
export async function print(output: string | Uint8Array): Promise<boolean> {
  try {
    write(STDOUT, output);
    return true;
  } catch (error) {
    if (systemCode(error) === 'EPIPE') return false;
    const message = `The results cannot be written: ${reasonOf(error)}.`;
    throw new LogidxError('STORE_IO', { message, remedy: 'Send them somewhere that has room.', cause: error });
  }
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
  try {
    write(STDERR, `${text}\n`);
  } catch {
    // There is nowhere left to say so.
  }
}

/** Whether a person is looking at both streams, so that Ink is worth loading. */
export function isInteractive(): boolean {
  return Boolean(terminalAt(STDOUT) && terminalAt(STDERR)) && process.env.TERM !== 'dumb';
}
