/** Commands that sum up, count or chart rows. */

import type { CommandDefinition } from '../command.js';
import { accum } from './accum.js';
import { bin } from './bin.js';
import { chart } from './chart.js';
import { delta } from './delta.js';
import { eventstats } from './eventstats.js';
import { fieldsummary } from './fieldsummary.js';
import { patterns } from './patterns/index.js';
import { stats } from './stats.js';
import { streamstats } from './streamstats.js';
import { timechart } from './timechart.js';
import { rare, top } from './top.js';
import { addcoltotals, addtotals } from './totals.js';
import { transpose } from './transpose.js';
import { tstats } from './tstats.js';
import { untable } from './untable.js';
import { xyseries } from './xyseries.js';

export const SUMMARY_COMMANDS: readonly CommandDefinition[] = [
  stats,
  eventstats,
  streamstats,
  tstats,
  timechart,
  chart,
  top,
  rare,
  bin,
  addtotals,
  addcoltotals,
  accum,
  delta,
  xyseries,
  untable,
  transpose,
  fieldsummary,
  patterns,
];
