/** Reads a file of syslog messages. An event's host is the one that its header names. */

import { NO_LABELS, type StreamLabels } from '../../event/events.js';
import { HostLabels } from '../host-labels.js';
import type { FormatReader } from '../reader.js';
import { type ByteRange, mostLines, type Sample } from '../source.js';
import { TEXT_LAYOUT, TextParser } from '../text/reader.js';
import type { Clock } from '../timestamps/clock.js';
import { FrameParser, framesOf } from './frames.js';
import { isHost, readHeader } from './header.js';
import { findInnerTimes, HEADER_BYTES, headerOf, type InnerTimes, innerTimeOf } from './inner-times.js';

const SAMPLE_FRAMES = 400;

interface SyslogState {
  readonly isFramed?: boolean;
  /** How many of the messages have a time of their own. */
  readonly innerTimes?: InnerTimes['share'];
}

export const syslogReader: FormatReader<SyslogState | null> = {
  recognise(sample) {
    const records = sampleFrames(sample);
    if (!records && !mostLines(sample, isSyslogLine)) return undefined;
    const { share, year, offset } = (!sample.timeField && findInnerTimes(records ?? sample.lines)) || {};
    const own = { isFramed: records !== undefined, innerTimes: share };
    return { ...TEXT_LAYOUT, own, records, year, timing: { offset } };
  },
  isForgetful: (own) => !own?.isFramed && !own?.innerTimes,
  parser(state, clock, context) {
    const hosts = new HostLabels(isHost);
    const { isFramed, innerTimes } = state.own ?? {};
    const begin = (line: ByteRange, hasTimestamp: boolean): StreamLabels => {
      const inner = innerTimes && hasTimestamp ? innerTimeOf(line) : undefined;
      if (inner) clock.takeInner(inner, innerTimes === 'all');
      return labelsOf(line, hosts);
    };
    if (isFramed) {
      return new FrameParser(state, clock, context, (frame) => {
        const hasTimestamp = clock.read(frame.bytes, frame.start, frame.end);
        if (!hasTimestamp) readOddHeader(frame, clock);
        return begin(frame, hasTimestamp);
      });
    }
    return new TextParser(state, clock, context, {
      opens: (lines, isStart) => isStart || readOddHeader(lines, clock),
      labelsOf: begin,
    });
  },
};

function sampleFrames({ head, texts }: Sample): ByteRange[] | undefined {
  if (!/^\d+ </.test(texts[0] ?? '')) return undefined;
  const frames: ByteRange[] = [];
  for (const frame of framesOf(head, true)) if (!frame.isCounted || frames.push(frame) >= SAMPLE_FRAMES) break;
  return frames.length > 0 ? frames : undefined;
}

function isSyslogLine(text: string): boolean {
  const header = readHeader(text.slice(0, HEADER_BYTES));
  if (!header?.isSure) return false;
  // With no host, a tag alone could be an application's. A message that is known to come with no tag could not.
  const isMarked = (header.priority ?? header.severity) !== undefined || header.program === undefined;
  return header.host !== undefined || (header.timeAt >= 0 && isMarked);
}

/** Whether a line in which the clock found no time has a header all the same. If it has a time, the clock is set. */
function readOddHeader(line: ByteRange, clock: Clock): boolean {
  const header = headerOf(line, false);
  if (header && header.timeAt > 0) clock.read(line.bytes, line.start + header.timeAt, line.end);
  return header !== undefined;
}

function labelsOf(line: ByteRange, hosts: HostLabels): StreamLabels {
  const { bytes, end } = line;
  const start = usualHostAt(line);
  let after = start;
  while (after < end && bytes[after] !== 0x20) after++;
  const usual = after < end ? hosts.of(bytes, start, after) : undefined;
  if (usual) return usual;
  const host = headerOf(line, true)?.host;
  return (host && hosts.of(Buffer.from(host), 0, host.length)) || NO_LABELS;
}

/** The offset of the word after `Mar 14 09:00:01` or an ISO time, which spares most lines a regex. Otherwise the end. */
function usualHostAt({ bytes, start, end }: ByteRange): number {
  let at = start;
  if (bytes[at] === 0x3c) {
    while (at < start + 4 && bytes[at] !== 0x3e) at++;
    at += bytes[at + 1] === 0x31 && bytes[at + 2] === 0x20 ? 3 : 1;
  }
  if (bytes[at + 3] === 0x20 && bytes[at + 9] === 0x3a && bytes[at + 12] === 0x3a && bytes[at + 15] === 0x20)
    return at + 16;
  if (bytes[at + 4] !== 0x2d || bytes[at + 10] !== 0x54) return end;
  for (at += 19; at < end && bytes[at] !== 0x20; at++) if (bytes[at] === 0x2c) return end;
  return at + 1;
}
