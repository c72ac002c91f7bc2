/** Reads standard input or another pipe. It cannot be read again, so it has no identity and is never resumed. */

import type { Readable } from 'node:stream';
import type { Detection } from '../../formats/detect.js';
import { nowMicros } from '../../time/calendar.js';
import { isPacked, unpack } from '../archives/unpack.js';
import { unlessBinary } from '../decode/binary.js';
import { decoded } from '../decode/source-bytes.js';
import type { UnpackedSource } from '../decode/unpacked-source.js';
import type { Ingestion } from '../ingestion.js';
import { errorNotice, isPrematureClose, rethrowAsFatal } from './file-errors.js';
import { SourceReader } from './source-reader.js';
import { detectSource } from './sources-in-file.js';

/** New lines become searchable after this delay. A line that has not ended waits for the longer delay below. */
export const FLUSH_DELAY_MILLISECONDS = 300;
export const UNENDED_LINE_MILLISECONDS = 2000;
/** A pipe that is never quiet is committed at least this often. */
const BUSY_COMMIT_MILLISECONDS = 5000;
/** A pipe's size is not known. It is taken to hold this many times what it has sent since it was last quiet. */
const EXPECTED_GROWTH = 5;

type Piped = Pick<UnpackedSource, 'name' | 'chunks'>;

export async function* sourcesInPipe(name: string, pipe: Readable, notify: Ingestion['notify']): AsyncGenerator<Piped> {
  const iterator: AsyncIterator<Buffer> = pipe[Symbol.asyncIterator]();
  const first = await iterator.next();
  if (first.done) return;
  async function* chunks(): AsyncGenerator<Buffer> {
    yield first.value;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  // Only the first chunk is looked at, since a quiet pipe may not send another for hours.
  if (isPacked(first.value)) yield* unpack({ name, modifiedMilliseconds: Date.now(), chunks: chunks() }, notify);
  else yield { name, chunks: chunks() };
}

export async function readPipe(ingestion: Ingestion, name: string, pipe: Readable): Promise<void> {
  const { signal } = ingestion.options;
  const stop = (): void => void pipe.destroy();
  signal?.addEventListener('abort', stop);
  try {
    await ingestion.targetFor(name).catch(rethrowAsFatal);
    for await (const source of sourcesInPipe(name, pipe, (notice) => ingestion.notify(notice))) {
      if (source.name !== name && !ingestion.settings.wantsSource(source.name)) continue;
      await readPipedSource(ingestion, source).catch((error) => ingestion.notify(errorNotice(source.name, error)));
    }
  } catch (error) {
    if (!ingestion.isStopped || !isPrematureClose(error)) ingestion.notify(errorNotice(name, error));
  } finally {
    signal?.removeEventListener('abort', stop);
    stop();
  }
}

async function readPipedSource(ingestion: Ingestion, { name, chunks }: Piped): Promise<void> {
  const { counts } = ingestion;
  const { writer, checkpoints } = await ingestion.targetFor(name).catch(rethrowAsFatal);
  const settings = ingestion.settings.for(name);
  const notify = (message: string): void => ingestion.notify({ level: 'note', name, message });
  const detect = (head: Buffer): Promise<Detection> => detectSource({ name, modified: nowMicros() }, head, settings);
  // A pipe's events are found again by their source, so its checkpoint has that name.
  const options = { name: settings.source ?? name, modified: nowMicros, settings, detect, notify };
  const reader = new SourceReader(options, writer, checkpoints);
  const { events, bytes } = counts;
  const count = (isWaiting: boolean): void => {
    counts.events = events + reader.eventsAdded;
    counts.bytes = bytes + reader.bytesAdded;
    ingestion.reportProgress(0, isWaiting);
  };

  let quietAt = 0;
  // Text from before Ctrl-C or an error cannot be read again, so it is kept.
  const text = untilError(decoded(chunks, settings.encoding), (error) => {
    if (!ingestion.isStopped) ingestion.notify(errorNotice(name, error));
  });
  for await (const arrival of withPauses(unlessBinary(text, notify))) {
    if (typeof arrival === 'string') {
      await reader.flush(arrival === 'due');
      await writer.flush().catch(rethrowAsFatal);
      if (arrival === 'quiet') quietAt = counts.bytesDone;
    } else {
      for (let at = 0, size = reader.readSize; at < arrival.length; at += size, size = reader.readSize) {
        await reader.push(arrival.subarray(at, at + size));
      }
      counts.bytesDone += arrival.length;
      writer.expect?.((counts.bytesDone - quietAt) * EXPECTED_GROWTH);
    }
    count(arrival === 'quiet');
  }
  if (reader.position === 0) return;
  await reader.flush();
  count(false);
  counts.sourcesRead++;
}

async function* untilError(chunks: AsyncIterable<Buffer>, onError: (error: unknown) => void): AsyncGenerator<Buffer> {
  try {
    yield* chunks;
  } catch (error) {
    onError(error);
  }
}

/** Yields the chunks, `due` when it is time to commit, and `quiet` once nothing has come for a while. */
async function* withPauses(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer | 'due' | 'quiet'> {
  const iterator = chunks[Symbol.asyncIterator]();
  let next = iterator.next();
  let waitingSince: number | undefined;
  let pause: 'due' | 'quiet' | undefined;
  for (;;) {
    const waited = performance.now() - (waitingSince ?? 0);
    // A pipe that still has data ready is a bulk load, which commits would only slow down.
    const delay = pause === 'quiet' ? UNENDED_LINE_MILLISECONDS : Math.max(FLUSH_DELAY_MILLISECONDS - waited, 20);
    let timer: NodeJS.Timeout | undefined;
    const timeUp = new Promise<undefined>((resolve) => {
      if (pause) timer = setTimeout(resolve, delay, undefined);
    });
    const isOverdue = pause === 'due' && waited > BUSY_COMMIT_MILLISECONDS;
    const arrival = isOverdue ? undefined : await Promise.race([next, timeUp]);
    clearTimeout(timer);
    if (arrival?.done) return;
    if (arrival) {
      yield arrival.value;
      next = iterator.next();
      // Avoids an unhandled rejection. The loop awaits this read later, perhaps after a commit.
      next.catch(() => {});
      waitingSince ??= performance.now();
      pause = 'due';
    } else if (pause) {
      yield pause;
      waitingSince = undefined;
      pause = pause === 'due' ? 'quiet' : undefined;
    }
  }
}
