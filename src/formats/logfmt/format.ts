/** Lines of `key=value` pairs, perhaps after a timestamp. Their fields are extracted at search time, like any pairs. */

import { type Format, mostLines } from '../format.js';
import { TEXT_LAYOUT, TextParser } from '../text/format.js';

const PAIRS = /^(?:\d\S* ){0,2}[\w.@-]+=(?:"(?:[^"\\]|\\.)*"|\S*) +[\w.@-]+=/;

export const logfmt: Format = {
  name: 'logfmt',
  recognise: (sample) => (mostLines(sample, (text) => PAIRS.test(text)) ? TEXT_LAYOUT : undefined),
  parser: (state, clock, context) => new TextParser(state, clock, context),
};
