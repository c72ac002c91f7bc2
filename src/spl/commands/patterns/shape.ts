/** An event's shape: its first line, less its time and whatever plainly varies, such as numbers, ids and paths. */

import { accessLog } from '../../../formats/access/fields.js';
import type { FieldReader } from '../../../formats/extractor.js';
import { isJsonObject, jsonField, jsonFields } from '../../../formats/json/fields.js';
import { levelInJson } from '../../../formats/json/level.js';
import { FORMATS } from '../../../formats/registry.js';
import { removeColours } from '../../../terms/decodings.js';

export const VARIES = '<*>';
/** Separates the labels that are never generalised, such as the level and the logger, from the message. */
export const MESSAGE_MARK = '\n';

/** Opens a message that is a request's path, each part of which is written as a word. */
export const PATH_MARK = '\t';

const MAX_LINE_LENGTH = 1000;
const MAX_JSON_KEYS = 30;

const MESSAGE_KEYS = ['msg', 'message', 'MESSAGE', 'Message', '@mt', '@m', '@message', 'event', 'short_message', 'log'];
/** Matches a pair whose value is data. The keys that are excepted say what happened, so their values are kept. */
const PAIR =
  /(?<![\w.-])(?!(?:level|lvl|severity|msg|message|event|err|error|reason)=)([\w.-]+=)(?:"[^"]*"|[^\s,;)\]"]+)/g;
const TIMESTAMP_WORDS =
  /\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +(?=\d)/g;
/** A word with a digit in it, or a path, but not a function. Matching only at a word's start keeps this linear. */
const VARIABLE =
  /(?<![^\s"'=,;()[\]{}<>|])(?![A-Za-z_]\w*\()(?:[^\s"'=,;()[\]{}<>|\d]*\d|\/\w|\w+:\/\/)[^\s"'=,;()[\]{}<>|]*/g;
const RUN_OF_VARIABLES = /<\*>(?:[ ,]+<\*>)+/g;
const LEADING_VARIABLES = /^(?:[\s\]:|,-]|\[?(?:(?:time|ts|t)=)?<\*>)+/;

const HEADERS = FORMATS.flatMap(({ splitHeader }) => splitHeader ?? []);
const [readMethod, readPath, readStatus] = ['method', 'uri_path', 'status'].map(
  (name) => accessLog.reader(name) as FieldReader,
);

export function shapeOf(raw: string): string {
  const text = removeColours(raw);
  if (isJsonObject(text)) return jsonShape(text);
  const line = firstLine(text);
  const status = line.includes('] "') ? readStatus(line) : undefined;
  if (status) {
    const path = String(readPath(line) ?? '').replace(/(?<=\/)(?!v\d+\/)[^/\d]*\d[^/]*/g, VARIES);
    const method = masked(String(readMethod(line) ?? ''));
    return joined([String(status), method], PATH_MARK + path.replaceAll('/', ' / ').trim());
  }
  const labels: (string | undefined)[] = [];
  let message = line;
  for (const splitHeader of HEADERS) {
    const header = splitHeader(message);
    labels.push(...(header?.labels ?? []));
    message = header?.message ?? message;
  }
  return joined(labels, masked(message));
}

function jsonShape(text: string): string {
  const level = levelInJson(text);
  for (const key of MESSAGE_KEYS) {
    const message = jsonField(text, 0, key);
    if (typeof message === 'string') return joined([level], masked(firstLine(removeColours(message))));
  }
  const keys = [...jsonFields(text).keys()].slice(0, MAX_JSON_KEYS);
  return joined([level], masked(firstLine(`{${keys.join(', ')}}`)));
}

function firstLine(text: string): string {
  const line = text.slice(0, MAX_LINE_LENGTH).trimStart();
  const end = line.indexOf('\n');
  return end < 0 ? line : line.slice(0, end);
}

function masked(message: string): string {
  const text = (message.includes('=') ? message.replace(PAIR, `$1${VARIES}`) : message)
    .replace(TIMESTAMP_WORDS, '')
    .replace(VARIABLE, VARIES)
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .replace(RUN_OF_VARIABLES, VARIES);
  return (text.replace(LEADING_VARIABLES, '') || text).trim();
}

function joined(labels: readonly (string | undefined)[], message: string): string {
  return `${labels.filter(Boolean).join(' ')}${MESSAGE_MARK}${message}`;
}

/** The shape as it is shown to the user. */
export function patternText(shape: string): string {
  const text = shape.includes(MESSAGE_MARK + PATH_MARK) ? shape.replace(/ ?\/ ?/g, '/').replace(PATH_MARK, '') : shape;
  return text.replace(MESSAGE_MARK, ' ').replace(RUN_OF_VARIABLES, VARIES).trim();
}
