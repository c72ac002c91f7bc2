/** Detects text that is not UTF-8, whose words would be stored but not found. */

import { isAscii, isUtf8 } from 'node:buffer';

const CAUSE = 'Some of its text is not UTF-8, so words with those characters cannot be found.';
const FLAG = '--encoding NAME, such as windows-1252 or shift_jis';

/** The notices. Stored events never change, so the remedy depends on where the text has gone. */
export const NOT_UTF8 = {
  preview: `${CAUSE} If it is in another encoding, give ${FLAG}.`,
  file: `${CAUSE} If it is in another encoding, run "logidx forget" on it, then ingest it with ${FLAG}.`,
  pipe: `${CAUSE} If it is in another encoding, remove its events with "logidx delete", then send it again with ${FLAG}.`,
  forwarded: `${CAUSE} If it is in another encoding, remove its events from the server, then forward it alone with a new --state folder and ${FLAG}.`,
} as const;

export class Utf8Check {
  private unfinished: Buffer = Buffer.alloc(0);
  private isAllAscii = true;

  /** Whether the text's only bytes beyond ASCII are at its end, where they make no whole character. */
  get endsSuspiciously(): boolean {
    return this.isAllAscii && this.unfinished.length > 0;
  }

  /** Whether the text is still valid with this chunk, which may end within a character. */
  accepts(piece: Buffer): boolean {
    const bytes = this.unfinished.length > 0 ? Buffer.concat([this.unfinished, piece]) : piece;
    const end = wholeCharactersIn(bytes);
    this.unfinished = Buffer.from(bytes.subarray(end));
    this.isAllAscii &&= isAscii(bytes.subarray(0, end));
    return this.isAllAscii || isUtf8(bytes.subarray(0, end));
  }
}

/** How many bytes come before a last character that is cut short. */
function wholeCharactersIn(bytes: Buffer): number {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    const byte = bytes[bytes.length - back];
    // A first byte starts with as many ones as the character has bytes.
    const ones = Math.clz32(~(byte << 24));
    if (ones !== 1) return ones > back && ones <= 4 ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}
