/** An event's shape: its first line, less its time and whatever plainly varies, such as numbers, ids and paths. */

import { log4jLine } from '../../../formats/application/log4j.js';
import { jsonFields } from '../../../formats/json/fields.js';
import { eventNames, ownMessage } from '../../../formats/json/headline.js';
import { JsonLayer } from '../../../formats/json/layer.js';
import type { Layer } from '../../../formats/layer.js';
import { ParsedEvent } from '../../../formats/parsed-event.js';
import { TextLayer } from '../../../formats/text/layer.js';
import { removeColours } from '../../../terms/decodings.js';

export const VARIES = '<*>';
/** Separates the labels that are never generalised, such as the level and the logger, from the message. */
export const MESSAGE_MARK = '\n';

/** Opens a message that is a request's path, each part of which is written as a word. */
export const PATH_MARK = '\t';

const MAX_LINE_LENGTH = 1000;
const MAX_JSON_KEYS = 30;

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

export function shapeOf(raw: string): string {
  const event = new ParsedEvent(raw);
  const labels: (string | undefined)[] = [];
  let text = removeColours(raw);
  for (const layer of event.layers()) {
    if (layer instanceof TextLayer) break;
    const request = layer instanceof JsonLayer ? undefined : requestShape(layer, labels);
    if (request) return request;
    labels.push(...(layer instanceof JsonLayer ? [layer.level()] : (layer.labels?.() ?? [])));
    const message = layer.message?.() || (layer instanceof JsonLayer ? ownMessage(text) : text);
    const names = message === undefined ? eventNames(text) : undefined;
    if (names) return joined([...labels, ...names], '');
    text = removeColours(message ?? `{${[...jsonFields(text).keys()].slice(0, MAX_JSON_KEYS).join(', ')}}`);
  }
  const line = firstLine(text);
  const header = log4jLine(line);
  if (header) labels.push(header.levelAsWritten, header.logger && `${header.logger}:`);
  return joined(labels, masked(header?.message ?? line));
}

function requestShape(layer: Layer, labels: readonly (string | undefined)[]): string | undefined {
  const status = layer.field('status');
  const method = status && layer.field('method');
  if (!method) return undefined;
  const path = firstLine(String(layer.field('uri_path') ?? '')).replace(/(?<=\/)(?!v\d+\/)[^/\d]*\d[^/]*/g, VARIES);
  return joined(
    [...labels, String(status), masked(firstLine(String(method)))],
    PATH_MARK + path.replaceAll('/', ' / ').trim(),
  );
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
