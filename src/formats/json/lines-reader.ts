/** JSON Lines. Text between the records, such as a banner or a panic, is kept as it is in plain text. */

import type { FormatReader, Recognition } from '../reader.js';
import { mostLines, type Sample } from '../source.js';
import { type TextHooks, TextParser } from '../text/reader.js';

const OPEN_BRACE = 0x7b;
const LONG_RECORD_BYTES = 32 * 1024;

const isJsonLine = (text: string): boolean => /^\{\s*".*\}\s*$/s.test(text);

function isWithinFirstRecord({ head, texts }: Sample): boolean {
  return texts.length === 1 && head.length >= LONG_RECORD_BYTES && /^\{\s*"/.test(texts[0]);
}

export function jsonRecords(sample: Sample): Recognition<null> {
  const records = sample.lines.filter(({ bytes, start }) => bytes[start] === OPEN_BRACE);
  return { own: null, layout: { kind: 'json' }, records };
}

export const opensJsonLine: TextHooks['opens'] = ({ bytes, start }, isStart) => isStart || bytes[start] === OPEN_BRACE;

export const jsonLinesReader: FormatReader = {
  recognise: (sample) =>
    mostLines(sample, isJsonLine) || isWithinFirstRecord(sample) ? jsonRecords(sample) : undefined,
  isForgetful: () => true,
  parser: (state, clock, context) => new TextParser(state, clock, context, { opens: opensJsonLine }),
};
