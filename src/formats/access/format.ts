/** Common and combined access logs. The time is in the first brackets, whatever the user's name holds. */

import { type Format, mostLines } from '../format.js';
import { TEXT_LAYOUT, TextParser } from '../text/format.js';
import { isAccessLine } from './fields.js';

const USUAL_TIME = / \[\d\d\/[A-Za-z]{3}\/\d{4}:\d\d:/;
const PLACE = { reading: '%d/%b/%Y:%{clock}%{zone}', anchor: { kind: 'after', text: '[' } } as const;

export const access: Format = {
  name: 'access_combined',
  recognise(sample) {
    if (!mostLines(sample, isAccessLine)) return undefined;
    return mostLines(sample, (text) => USUAL_TIME.test(text))
      ? { ...TEXT_LAYOUT, timing: { place: PLACE } }
      : TEXT_LAYOUT;
  },
  parser: (state, clock, context) => new TextParser(state, clock, context),
};
