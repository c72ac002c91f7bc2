import { RowBuffer } from '../runtime/row-buffer.js';
import type { CommandDefinition } from './definition.js';

export const reverse: CommandDefinition = {
  name: 'reverse',
  syntax: 'reverse',
  summary: 'Gives the rows in the opposite order.',
  example: 'error | head 20 | reverse',
  parse: () => ({
    kind: 'sequential',
    requiredFields: (after) => after,
    start: ({ memory }) => ({ run: (input) => RowBuffer.over(input, memory, (buffer) => buffer.pagesReversed()) }),
  }),
};
