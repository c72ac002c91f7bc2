import { MICROS_PER_SECOND } from '../../time/calendar.js';
import { nominalRange } from '../context.js';
import { adding } from '../rows/columns.js';
import { notRequiring } from '../rows/required-fields.js';
import type { CommandDefinition } from './definition.js';

const NAMES = ['info_min_time', 'info_max_time', 'info_search_time', 'info_sid'];

export const addinfo: CommandDefinition = {
  name: 'addinfo',
  syntax: 'addinfo',
  summary:
    "Adds the search's time range as info_min_time and info_max_time, its start as info_search_time, and info_sid.",
  example: 'error earliest=-1h | stats count | addinfo | eval per_second=count/(info_max_time-info_min_time)',
  parse: () => ({
    kind: 'streaming',
    requiredFields: (after) => notRequiring(NAMES, after),
    start({ range, now }) {
      const seconds = (micros: number, decimals = 3): string => (micros / MICROS_PER_SECOND).toFixed(decimals);
      const { earliest, latest } = nominalRange(range);
      const values = [
        seconds(Number.isFinite(earliest) ? earliest : 0),
        Number.isFinite(latest) ? seconds(latest) : '+Infinity',
        seconds(now),
        seconds(now, 6),
      ];
      return {
        columns: adding(NAMES),
        step(row, emit) {
          for (const [i, name] of NAMES.entries()) row.set(name, values[i]);
          emit(row);
        },
      };
    },
  }),
};
