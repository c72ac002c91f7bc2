/** What a kernel that scans text for terms needs from JavaScript. */

import { classOf, foldCase } from '../../terms/tokenizer.js';

function describeCodePoint(codePoint: number): number {
  return ((foldCase(String.fromCodePoint(codePoint)).codePointAt(0) as number) << 2) | classOf(codePoint);
}

export const SCANNER_IMPORTS: object = { unicode: { describeCodePoint } };
