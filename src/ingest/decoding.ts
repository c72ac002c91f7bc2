/** Turns a source's bytes into UTF-8 with line feeds, and tells a log from a binary file. */

import { CARRIAGE_RETURN, LINE_FEED } from '../base/bytes.js';

const BYTE_ORDER_MARKS = [
  { encoding: 'utf-8', mark: Buffer.from([0xef, 0xbb, 0xbf]) },
  { encoding: 'utf-16le', mark: Buffer.from([0xff, 0xfe]) },
  { encoding: 'utf-16be', mark: Buffer.from([0xfe, 0xff]) },
];

export interface Decoding {
  /** Bytes to pass over at the start. */
  readonly markBytes: number;
  /** Absent if the bytes are fit as they are. A character that is cut short is held back. */
  readonly convert?: (chunk: Buffer) => Buffer;
}

/** `head` is the source's first bytes. */
export function decodingOf(head: Buffer, given = 'utf-8'): Decoding {
  const marked = BYTE_ORDER_MARKS.find(({ mark }) =>
    head.subarray(0, mark.length).equals(mark.subarray(0, head.length)),
  );
  const markBytes = marked?.mark.length ?? 0;
  const decoder = new TextDecoder(marked?.encoding ?? given);
  if (decoder.encoding !== 'utf-8')
    return { markBytes, convert: (chunk) => Buffer.from(decoder.decode(chunk, { stream: true })) };
  const endsLinesWithReturn = !head.includes(LINE_FEED) && head.subarray(0, -1).includes(CARRIAGE_RETURN);
  if (!endsLinesWithReturn) return { markBytes };
  return {
    markBytes,
    convert: (chunk) => Buffer.from(chunk.map((byte) => (byte === CARRIAGE_RETURN ? LINE_FEED : byte))),
  };
}

const SNIFF_BYTES = 8192;
/** These open with enough text to pass for a log. */
const BINARY_MAGIC = /^(?:%PDF-|SQLite format 3|LPKSHHRH|\x7fELF|\x89PNG|GIF8[79]a|ElfFile)/;
/** lz4, 7z, rar and compress. They may well hold logs, and a short one can pass for text. */
const UNREAD_PACKING = /^(?:\x04\x22\x4d\x18|7z\xbc\xaf\x27\x1c|Rar!\x1a\x07|\x1f\x9d)/;
/** Colour codes, bells, backspaces and the separators of FIX and of JSON sequences occur in logs; these do not. */
const NOT_IN_TEXT = /\0+|[\x02-\x06\x0e-\x1a\x1c\x1d\x7f]/g;

/** Why this is no log, if it is not. */
export function binaryReason(head: Buffer): string | undefined {
  const text = head.toString('latin1', 0, SNIFF_BYTES);
  if (UNREAD_PACKING.test(text))
    return 'Skipped: it is a binary file, packed in a way that logidx cannot read. Unpack it and ingest the result.';
  const odd = text.match(NOT_IN_TEXT) ?? [];
  const textBytes = odd.reduce((left, run) => left - run.length, text.length);
  const mostOdd = text.includes('\n') ? Math.max(2, textBytes * 0.03) : textBytes * 0.01;
  if (!BINARY_MAGIC.test(text) && odd.length <= mostOdd) return undefined;
  if (/^(?:[\s!-~]\0){8}/.test(text))
    return 'Skipped: it looks like UTF-16 with no byte-order mark. Read it with --encoding utf-16le or utf-16be.';
  if (text.startsWith('LPKSHHRH'))
    return 'Skipped: it is a binary systemd journal. Read it with: journalctl --file FILE -o json | logidx ingest -';
  return 'Skipped: it is a binary file.';
}
