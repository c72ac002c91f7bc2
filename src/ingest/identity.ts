/**
 * Tells whether some bytes are a log that is known: all that was read of it and perhaps more, or only its start.
 *
 * Invariant: bytes are passed over only if they were read before. Files that merely begin alike are each read whole.
 */

import { LINE_FEED } from '../base/bytes.js';
import { createParser } from '../events/detect.js';
import { eventText } from '../events/events.js';
import type { ParserState } from '../events/format.js';
import { bucketsOf } from '../store/snapshot.js';
import { eventsAtLines } from '../store/source-events.js';
import { zoneNamed } from '../time/zone.js';
import type { EventWriter } from './event-writer.js';
import { digestOf, Fingerprinter, marksOf, TAIL_BYTES } from './fingerprint.js';
import type { Known, Ledger, SourceCheckpoint } from './ledger.js';
import { CHUNK_BYTES, type LogBytes, readRange } from './log-bytes.js';
import { statOrNothing } from './walk.js';

export type Identity =
  | { readonly kind: 'new'; readonly fingerprinter: Fingerprinter }
  | { readonly kind: 'known'; readonly source: SourceCheckpoint; readonly fingerprinter: Fingerprinter }
  /** An earlier copy of a log that has been read further. */
  | { readonly kind: 'start'; readonly source: SourceCheckpoint };

export interface IdentityQuestion {
  readonly bytes: LogBytes;
  readonly head: Buffer;
  /** The log that this very file held last time. */
  readonly expectedId: string | undefined;
  readonly ledger: Ledger;
  readonly writer: EventWriter;
  /** How the bytes would be parsed. */
  detect(): Promise<ParserState>;
}

/** In the same file, a log longer than this is trusted if its first and last lines are still there. */
const TRUSTED_BYTES = 4 * 1024 * 1024;
const EVENTS_TO_COMPARE = 8;

export async function identify(question: IdentityQuestion): Promise<Identity> {
  const { bytes, head, expectedId, ledger } = question;
  const { marks, covered } = marksOf(head);
  const candidates = ledger
    .sourcesLike(marks)
    .filter((source) => source.id === expectedId || !isScrapOfAnother(source, question))
    .sort((a, b) => a.fingerprint.length - b.fingerprint.length);

  const expected = candidates.find(({ id }) => id === expectedId);
  if (expected && bytes.isRandomAccess && expected.fingerprint.length > TRUSTED_BYTES) {
    const identity = await resume(expected, question);
    if (identity) return identity;
  }

  // Several may fit, and all but the longest would have some bytes read twice.
  let longest: Known | undefined;
  const fingerprinter = new Fingerprinter(head);
  await bytes.seek(0);
  for (const source of candidates) {
    while (fingerprinter.length < source.fingerprint.length) {
      const chunk = await bytes.read(Math.min(source.fingerprint.length - fingerprinter.length, CHUNK_BYTES));
      if (chunk.length === 0) break;
      fingerprinter.add(chunk, fingerprinter.length);
    }
    if (fingerprinter.equals(source.fingerprint) && source.fingerprint.length !== longest?.fingerprint.length)
      longest = source;
  }
  if (longest?.fingerprint.length === fingerprinter.length) return { kind: 'known', source: longest, fingerprinter };

  // With no whole line yet, there is too little to go by.
  const longer = candidates.filter(
    ({ fingerprint }) =>
      marks !== '' && fingerprint.marks.startsWith(marks) && fingerprint.length > fingerprinter.length,
  );
  const original = covered === fingerprinter.length ? longer[0] : await findOriginal(longer, question);
  if (original) return { kind: 'start', source: original };
  return (longest && (await resume(longest, question))) ?? { kind: 'new', fingerprinter: new Fingerprinter(head) };
}

/** Goes to the end of what was read of this log, if its last bytes are there. */
async function resume(source: Known, { bytes, head }: IdentityQuestion): Promise<Identity | undefined> {
  const { length } = source.fingerprint;
  const tail = await readRange(bytes, Math.max(length - TAIL_BYTES, 0), Math.min(length, TAIL_BYTES));
  if (digestOf(tail) !== source.fingerprint.tail) return undefined;
  const fingerprinter = new Fingerprinter(head);
  fingerprinter.jumpTo(source.fingerprint, tail);
  return { kind: 'known', source, fingerprinter };
}

/** Less than a line, such as a process id, starts many a log by chance. While its own file is there, it is no start. */
function isScrapOfAnother({ id, name, fingerprint }: Known, { head, ledger }: IdentityQuestion): boolean {
  if (fingerprint.marks !== '' || head.length === fingerprint.length) return false;
  const file = ledger.files.get(name);
  return file?.sourceId === id && statOrNothing(name)?.ino === file.inode;
}

/** No checksum of a longer log can vouch for a shorter one, so this looks for its last events among those stored. */
async function findOriginal(
  longer: readonly SourceCheckpoint[],
  question: IdentityQuestion,
): Promise<SourceCheckpoint | undefined> {
  if (longer.length === 0) return undefined;
  const last = await lastEvents(question.bytes, await question.detect());
  if (last.length === 0) return longer[0];
  const { writer } = question;
  await writer.flush();
  const buckets = bucketsOf(writer.catalog);
  const lines = last.map(({ line }) => line);
  for (const source of longer) {
    const stored = await eventsAtLines(writer.catalog.index.files, buckets, {
      sourceId: source.id,
      firstLine: Math.min(...lines),
      lastLine: Math.max(...lines),
    });
    const isStored = ({ line, text }: ParsedEvent): boolean =>
      stored.some(
        ({ slice, i }) => slice.lines[i] === line && eventText(slice, i).startsWith(text.replace(/\ufffd$/, '')),
      );
    if (last.every(isStored)) return source;
  }
  return undefined;
}

interface ParsedEvent {
  readonly line: number;
  readonly text: string;
}

/** A record of these formats that is cut short is not stored as the whole one is, so it cannot be compared. */
const REWRITING_FORMATS = ['docker', 'cri', 'journald', 'csv', 'w3c'];

async function lastEvents(bytes: LogBytes, state: ParserState): Promise<ParsedEvent[]> {
  const parser = createParser(state, { zone: zoneNamed('UTC'), modified: 0, note: () => {} });
  const recent: { bytes: Buffer; start: number; end: number; line: number }[] = [];
  const sink = {
    add(source: Buffer, start: number, end: number, _time: number, _zone: number, line: number): void {
      if (recent.push({ bytes: source, start, end, line }) > EVENTS_TO_COMPARE) recent.shift();
    },
  };
  let rest: Buffer = Buffer.alloc(0);
  await bytes.seek(0);
  for (let chunk = await bytes.read(CHUNK_BYTES); chunk.length > 0; chunk = await bytes.read(CHUNK_BYTES)) {
    rest = Buffer.concat([rest, chunk]);
    rest = rest.subarray(parser.read(rest, false, sink));
  }
  parser.read(
    REWRITING_FORMATS.includes(state.format) ? rest.subarray(0, rest.lastIndexOf(LINE_FEED) + 1) : rest,
    true,
    sink,
  );
  return recent.map(({ bytes: source, start, end, line }) => ({ line, text: source.toString('utf8', start, end) }));
}
