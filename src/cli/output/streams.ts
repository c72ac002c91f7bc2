/** Writes to standard output and standard error. */

import { fstatSync, writeSync } from 'node:fs';
import { LogidxError, reasonOf, systemCode } from '../../base/errors.js';
import { printable } from '../../base/text.js';
import { type Colours, type Screen, screenOf } from '../../render/screen.js';
import type { Zone } from '../../time/zone.js';

const STDOUT = 1;
const STDERR = 2;

/** Node's own streams take a tenth of a small search's time to set up, so only a terminal gets one. */
function terminalAt(descriptor: number): NodeJS.WriteStream | undefined {
  if (!fstatSync(descriptor).isCharacterDevice()) return undefined;
  const stream = descriptor === STDOUT ? process.stdout : process.stderr;
  return stream.isTTY ? stream : undefined;
}

export function outputScreen(zone?: Zone, colours?: Colours): Screen {
  return screenOf(terminalAt(STDOUT), zone, colours);
}

/** Returns how many bytes were written. That is fewer than all only if the pipe is full and non-blocking. */
function writeAtOnce(descriptor: number, bytes: Uint8Array): number {
  let done = 0;
  try {
    while (done < bytes.length) done += writeSync(descriptor, bytes, done);
  } catch (error) {
    if (systemCode(error) !== 'EAGAIN') throw error;
  }
  return done;
}

/** Once a descriptor has used its stream it always does, so that a direct write cannot overtake buffered output. */
const streamed = new Set<number>();

async function write(descriptor: number, output: string | Uint8Array): Promise<void> {
  let rest = typeof output === 'string' ? Buffer.from(output) : output;
  if (!streamed.has(descriptor) && !terminalAt(descriptor)) rest = rest.subarray(writeAtOnce(descriptor, rest));
  if (rest.length === 0) return;
  const stream = descriptor === STDOUT ? process.stdout : process.stderr;
  // A failed write is also an event, which would end the process if nothing listened.
  if (!streamed.has(descriptor)) stream.on('error', () => {});
  streamed.add(descriptor);
  await new Promise<void>((resolve, reject) => stream.write(rest, (error) => (error ? reject(error) : resolve())));
}

/** Writes results. Resolves to false once the reader has gone, as `head` does. */
export async function print(output: string | Uint8Array): Promise<boolean> {
  try {
    await write(STDOUT, output);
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

export function warn(text: string): void {
  say(`warning: ${text}`);
}

/** Like `say`, for text that is already safe and may have colours. */
export function sayStyled(text: string): void {
  // If standard error cannot be written, there is nowhere to report that.
  write(STDERR, `${text}\n`).catch(() => {});
}

/** Whether a person is looking at both streams, so that Ink is worth loading. */
export function isInteractive(): boolean {
  return Boolean(terminalAt(STDOUT) && terminalAt(STDERR)) && process.env.TERM !== 'dumb';
}

/** Whether a person will see what is said. */
export function isWatched(): boolean {
  return terminalAt(STDERR) !== undefined;
}
