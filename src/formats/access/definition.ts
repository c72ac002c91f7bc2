/** Common and combined access logs. The time is in the first brackets, whatever the user's name holds. */

import type { Format } from '../format.js';
import { accessLog, isAccessLine } from './fields.js';

const USUAL_TIME = / \[\d\d\/[A-Za-z]{3}\/\d{4}:\d\d:/;
const PLACE = { reading: '%d/%b/%Y:%{clock}%{zone}', anchor: { kind: 'after', text: '[' } } as const;

export const access: Format = {
  name: 'access_combined',
  lines: { matches: isAccessLine, timestamp: { pattern: USUAL_TIME, place: PLACE } },
  fields: accessLog,
};
