/** The exit codes, and how an error is printed. */

import { LogidxError, type QueryLocation } from '../base/errors.js';
import { printable } from '../base/text.js';
import { say } from './output/streams.js';

export const EXIT = { success: 0, nothingFound: 1, failure: 2, interrupted: 130 } as const;

/** A long query is shown only this far on each side of the error. */
const CONTEXT_CHARACTERS = 60;

export function reportFailure(error: unknown): void {
  process.exitCode = EXIT.failure;
  if (!(error instanceof LogidxError)) {
    const detail = error instanceof Error ? (process.env.LOGIDX_DEBUG ? error.stack : error.message) : error;
    say(
      `logidx: internal error: ${detail}\nThis is a bug in logidx. Run it with LOGIDX_DEBUG=1, and report what it prints.`,
    );
    return;
  }
  const { message, remedy, location } = error;
  say([`logidx: ${message}`, ...(location ? pointAt(location) : []), remedy].join('\n'));
}

function pointAt({ query, offset }: QueryLocation): string[] {
  const linesBefore = query.slice(0, offset).split('\n');
  const before = [...(linesBefore.at(-1) as string)];
  const after = [...query.slice(offset).split('\n')[0]];
  const shown = (characters: string[]): string => printable(characters.join('')).replaceAll('\t', ' ');
  const left = (before.length > CONTEXT_CHARACTERS ? '…' : '') + shown(before.slice(-CONTEXT_CHARACTERS));
  const right = shown(after.slice(0, CONTEXT_CHARACTERS)) + (after.length > CONTEXT_CHARACTERS ? '…' : '');
  const place = `${query.includes('\n') ? `line ${linesBefore.length}, ` : ''}column ${before.length + 1}`;
  return [`  ${left}${right}`, `  ${' '.repeat([...left].length)}^ ${place}`];
}
