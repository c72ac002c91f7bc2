/** Distinguishes syslog and plain text, in any encoding that extends ASCII, from other protocols and binary data. */

import { isUtf8 } from 'node:buffer';

/** How many bytes at the start of a connection or a datagram are examined. */
export const SAMPLE_BYTES = 512;
export const BINARY = 'a binary protocol';
export const PROXY = 'the PROXY protocol';

const LESS_THAN = 0x3c;
const GREATER_THAN = 0x3e;
const PRIORITY = /^(?:[1-9]\d{0,6} )?<\d{1,3}>/;
const MAX_PRIORITY_BYTES = 13;

/** A request line alone could be a line of a log, so the start of a header or the end of the headers must follow. */
const HTTP_LINE = /^[A-Z-]+ \S+ HTTP\/\d(?:\.\d)?\r?\n/;
const HTTP_HEADER = /^(?:\r?\n|(?:host|accept[\w-]*|authorization|content-\w+|connection|user-agent):)/i;
const PROXY_TEXT = /^PROXY (?:TCP[46](?: [\da-fA-F.:]+){4}|UNKNOWN[ -~]*)\r?\n/;
const PROXY_BINARY = '\r\n\r\n\0\r\nQUIT\n';
const PROXY_BINARY_BYTES = 16;

const SIGNATURES: readonly (readonly [name: string, start: RegExp])[] = [
  ['TLS', /^\x16[\x03\xfe]/],
  ['SSH', /^SSH-[12]\.\d+-[!-~]+[ -~]*(?:\r?\n|$)/],
  ['RELP', /^\d{1,9} (?:open \d+ \s*relp_|syslog \d+ <\d{1,3}>)/],
  ['Lumberjack (Beats)', /^[12][WCJD]\0\0/],
  ["Splunk's forwarder protocol", /^--splunk-cooked-mode/],
  ['chunked GELF', /^\x1e\x0f/],
  // rsyslog puts a "z" before a message that it has compressed.
  ['a compressed protocol', /^(?:\x1f\x8b|z?x[\x01\x9c\xda]|\x28\xb5\x2f\xfd)/],
];

/** Control characters that logs lack. Logs do have colour codes, shifts, bells, backspaces, and FIX and RS marks. */
const NOT_IN_UTF8_TEXT = /[\x02-\x06\x10-\x1a\x1c\x1d\x7f]/g;
/** Random bytes are almost never valid UTF-8, so text that is not UTF-8 must pass this stricter test. */
const NOT_IN_LEGACY_TEXT = /[\x02-\x08\x0b\x0c\x10-\x1a\x1c-\x1f\x7f]|\xff{4}/g;
/** A NUL may terminate a message, so it counts as stray only if fewer than two characters come before it. */
const STRAY_NUL = /(?<=(?:^|\0)[^\0]?)\0/g;
const MAX_STRAY_SHARE = 0.02;
/** Random data seldom runs for this many bytes without a control character. */
const CONVINCING_LEGACY_BYTES = 48;
const CONVINCING_UTF8_BYTES = 8;

/** Whether the bytes start with `<PRI>`, with or without a length prefix. If so, they are taken as syslog. */
export function hasPriority(bytes: Buffer): boolean {
  // Fast path: the usual header of two or three digits.
  const opensPriority = bytes[0] === LESS_THAN && bytes[1] >= 0x30 && bytes[1] <= 0x39;
  if (opensPriority && (bytes[3] === GREATER_THAN || bytes[4] === GREATER_THAN)) return true;
  return PRIORITY.test(bytes.toString('latin1', 0, MAX_PRIORITY_BYTES));
}

/** Names the protocol of a connection or datagram from its first bytes. Undefined if it is syslog or text. */
export function otherProtocolIn(start: Buffer): string | undefined {
  if (hasPriority(start)) return undefined;
  const text = start.toString('latin1');
  const line = HTTP_LINE.exec(text)?.[0];
  const rest = text.slice(line?.length);
  if (line && (HTTP_HEADER.test(rest) || (line.endsWith('\r\n') && /^[\w-]+:/.test(rest)))) return 'HTTP';
  const named = SIGNATURES.find(([, signature]) => signature.test(text))?.[0];
  return named ?? (isMessagePack(text) ? 'MessagePack (Fluent)' : isBinary(start) ? BINARY : undefined);
}

/** Whether this may be an HTTP request whose first header has not arrived. A URL can be longer than the sample. */
export function mayBecomeHttp(start: Buffer): boolean {
  return /^[A-Z-]+ (?:\/|\*|https?:)\S*(?: (?:HTTP\/[\d.]*(?:\r?\n[\w-]*)?\r?|H?T{0,2}P?))?$/.test(
    start.toString('latin1'),
  );
}

/** The length of a load balancer's PROXY header, or 0 if there is none. It can exceed what has arrived so far. */
export function proxyHeaderBytes(start: Buffer): number {
  const text = start.toString('latin1', 0, SAMPLE_BYTES);
  if (!text.startsWith(PROXY_BINARY)) return PROXY_TEXT.exec(text)?.[0].length ?? 0;
  return PROXY_BINARY_BYTES + (start.length < PROXY_BINARY_BYTES ? 0 : start.readUInt16BE(PROXY_BINARY_BYTES - 2));
}

export function isBinary(bytes: Buffer): boolean {
  const whole = bytes.toString('latin1', 0, SAMPLE_BYTES);
  // A datagram may be padded.
  const text = whole.slice(0, whole.search(/(?<!\0)\0*$/));
  const nuls = text.match(STRAY_NUL)?.length ?? 0;
  if (!isUtf8Start(text)) return nuls + (text.match(NOT_IN_LEGACY_TEXT)?.length ?? 0) > text.length * 0.01;
  const strays = nuls + (text.match(NOT_IN_UTF8_TEXT)?.length ?? 0);
  return strays > Math.max(text.length * MAX_STRAY_SHARE, text.length > CONVINCING_UTF8_BYTES ? 2 : 0);
}

/** Whether a line that follows binary data is text, and not more of that data which happens to look like it. */
export function isPlainlyText(line: Buffer): boolean {
  return line.length >= (isUtf8(line) ? CONVINCING_UTF8_BYTES : CONVINCING_LEGACY_BYTES) && !isBinary(line);
}

/** Whether partly binary bytes are a log anyway: they start with a line of text, or contain a syslog line. */
export function hasLogLine(start: Buffer): boolean {
  return /^[\t -~]{8}[\t -~\x80-\xff]*\r?\n|\n<\d{1,3}>[ -~]{8}/.test(start.toString('latin1', 0, SAMPLE_BYTES));
}

/** Like `isUtf8`, but allows for a sample that ends in the middle of a character. */
function isUtf8Start(text: string): boolean {
  const whole = text.length < SAMPLE_BYTES ? text : text.replace(/[\xc0-\xff][\x80-\xbf]{0,2}$/, '');
  return isUtf8(Buffer.from(whole, 'latin1'));
}

/** Looks for a small array or map that starts with a string of exactly its stated length, followed by a value. */
function isMessagePack(text: string): boolean {
  const match = /^[\x81-\x8f\x92-\x94](?:([\xa1-\xbf])|\xd9([\0-\xff]))([!-~]+)[\0-\x1f\x80-\xdf]/.exec(text);
  if (!match) return false;
  const [, short, long, name] = match;
  const length = short === undefined ? long.charCodeAt(0) : short.charCodeAt(0) & 0x1f;
  // A small integer after the string is a single byte, which can look like one more letter.
  return name.length === length || (length > 2 && name.length === length + 1);
}
