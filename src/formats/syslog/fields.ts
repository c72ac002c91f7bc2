/** The header of a syslog line: the program that wrote it, and its process id. */

import { extractorOf } from '../extractor.js';

const TIME = String.raw`(?:[A-Z][a-z]{2} [ \d]?\d \d\d:\d\d:\d\d(?:\.\d+)?|\d{4}-\d\d-\d\dT\S{8,30})`;
/** "2026-03-14T09:26:53Z INFO worker: started" has a level where the host would be. */
const HOST = String.raw`(?!(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|CRITICAL|FATAL|debug|info|warn|error) )\w[\w.:-]{0,254}`;
const RFC_3164 = String.raw`(?:<\d{1,3}>)?${TIME} ${HOST} ([^\s=:[(]{1,100})(?:\([\w-]{1,30}\))?(?:\[(\d{1,10})\])?: `;
const RFC_5424 = String.raw`<\d{1,3}>1 \S+ \S+ (\S+) (\S+) \S+ (?:- )?`;

const HEADER = new RegExp(`^(?:${RFC_3164}|${RFC_5424})`);

function syslogHeader(text: string): RegExpExecArray | undefined {
  return ((text.charCodeAt(0) === 0x3c || text.includes(': ')) && HEADER.exec(text)) || undefined;
}

/** 0 if there is none. */
export function syslogHeaderLength(text: string): number {
  return syslogHeader(text)?.[0].length ?? 0;
}

export interface SyslogLine {
  readonly process: string | undefined;
  readonly pid: string | undefined;
  readonly message: string;
}

export function syslogLine(text: string): SyslogLine | undefined {
  const header = syslogHeader(text);
  if (!header) return undefined;
  const given = (part: string | undefined): string | undefined => (part === '-' ? undefined : part);
  return {
    process: given(header[1] ?? header[3]),
    pid: given(header[2] ?? header[4]),
    message: text.slice(header[0].length),
  };
}

export const syslog = extractorOf(['process', 'pid'], syslogLine);
