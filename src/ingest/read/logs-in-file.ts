/** Opens the logs that one file holds: itself, or the members of an archive. */

import { type Detection, detect } from '../../formats/detect.js';
import { TIME_RANGE } from '../../time/event-range.js';
import { zoneNamed } from '../../time/zone.js';
import { isPacked, unpack } from '../archives/unpack.js';
import { binaryReason, binaryReasonOfWhole } from '../decode/binary.js';
import type { Content } from '../decode/content.js';
import { decodingOf } from '../decode/decoding.js';
import {
  CHUNK_BYTES,
  chunksOf,
  decoded,
  FileBytes,
  type LogBytes,
  type OpenFile,
  readAt,
  StreamBytes,
} from '../decode/log-bytes.js';
import type { Notice } from '../options.js';
import type { Settings } from '../settings.js';
import { SAMPLE_BYTES } from './source-reader.js';

export interface Log {
  readonly name: string;
  /** Microseconds. */
  readonly modified: number;
  readonly bytes: LogBytes;
  /** Whether it is the file itself, with no archive or compression around it. */
  readonly isPlain: boolean;
}

export interface LogFile extends OpenFile {
  readonly path: string;
  readonly modifiedMilliseconds: number;
  encodingOf(name: string): string | undefined;
  notify(notice: Notice): void;
  /** Told how far into the file the reading of an archive has come. */
  onRead?(position: number): void;
}

const SNIFF_BYTES = 4096;
/** Milliseconds, up to the last second of 2199. */
const [EARLIEST, LATEST] = [TIME_RANGE[0] * 1000, (TIME_RANGE[1] - 1) * 1000];

export async function* logsInFile(file: LogFile): AsyncGenerator<Log> {
  const { path: name, modifiedMilliseconds } = file;
  const head = readAt(file, 0, Buffer.allocUnsafe(SNIFF_BYTES));
  if (!isPacked(head)) {
    const encoding = file.encodingOf(name);
    const { convert, markBytes } = decodingOf(head, encoding);
    const open = (): AsyncIterable<Buffer> => decoded(chunksOf(file), encoding);
    const bytes = convert ? new StreamBytes(open(), open) : new FileBytes(file, markBytes);
    yield { name, modified: microsOf(modifiedMilliseconds), bytes, isPlain: true };
    return;
  }

  const contents = (chunks: AsyncIterable<Buffer>, notify: LogFile['notify']): AsyncIterable<Content> =>
    unpack({ name, modifiedMilliseconds, chunks, file }, notify);
  let count = 0;
  for await (const content of contents(reporting(file), file.notify)) {
    const number = count++;
    const encoding = file.encodingOf(content.name);
    async function* again(): AsyncGenerator<Buffer> {
      let passed = 0;
      for await (const other of contents(chunksOf(file), () => {}))
        if (passed++ === number) return yield* decoded(other.chunks, encoding);
    }
    const bytes = new StreamBytes(decoded(content.chunks, encoding), again);
    try {
      yield { name: content.name, modified: microsOf(content.modifiedMilliseconds), bytes, isPlain: false };
    } finally {
      await bytes.close();
    }
  }
}

/** An archive may give a member any time, even one that no date can show, and events take it if they have none. */
function microsOf(modifiedMilliseconds: number): number {
  return Math.round(Math.min(Math.max(modifiedMilliseconds, EARLIEST), LATEST)) * 1000;
}

async function* reporting(file: LogFile): AsyncGenerator<Buffer> {
  let position = 0;
  for await (const chunk of chunksOf(file)) {
    position += chunk.length;
    file.onRead?.(position);
    yield chunk;
  }
}

/** Why this is no log, if it is not. One that starts with binary is judged by its end too. */
export async function whyNoLog(bytes: LogBytes, head: Buffer): Promise<string | undefined> {
  if (head.length < SAMPLE_BYTES) return binaryReason(head);
  return binaryReasonOfWhole(head, async () => {
    // Reading on is cheaper than unpacking an archive again for each binary member.
    if (!bytes.isRandomAccess) while ((await bytes.read(CHUNK_BYTES)).length > 0);
    return bytes.probes(false);
  });
}

/** Looks through the rest of the log too, and reads it all again if nothing less settles the order of its dates. */
export async function detectLog(
  log: Pick<Log, 'name' | 'modified'> & { bytes?: LogBytes },
  head: Buffer,
  settings: Settings,
): Promise<Detection> {
  const { name, modified, bytes } = log;
  const { tz, year, timeFormat, lineBreaker } = settings;
  const input = {
    name,
    modified,
    head,
    zone: zoneNamed(tz),
    isZoneGiven: tz !== undefined,
    year,
    timeFormat,
    lineBreaker,
  };
  const first = detect({ ...input, probes: (await bytes?.probes(false)) ?? [] });
  const mayLearnMore = first.isOrderGuessed && first.isConclusive && bytes && !bytes.isRandomAccess;
  return mayLearnMore ? detect({ ...input, probes: await bytes.probes(true) }) : first;
}
