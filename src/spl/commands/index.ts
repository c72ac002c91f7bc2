/** Every SPL command, each defined in the file or folder of its name. The order breaks ties among suggestions. */

import { accum } from './accum.js';
import { addcoltotals } from './addcoltotals.js';
import { addinfo } from './addinfo.js';
import { addtotals } from './addtotals.js';
import { append } from './append.js';
import { appendcols } from './appendcols.js';
import { appendpipe } from './appendpipe.js';
import { autoregress } from './autoregress.js';
import { bin } from './bin.js';
import { chart } from './chart.js';
import { collect } from './collect/index.js';
import { convert } from './convert.js';
import { dbinspect } from './dbinspect.js';
import { dedup } from './dedup.js';
import type { CommandDefinition } from './definition.js';
import { delta } from './delta.js';
import { evalCommand } from './eval.js';
import { eventstats } from './eventstats.js';
import { extract } from './extract.js';
import { fieldformat } from './fieldformat.js';
import { fields } from './fields.js';
import { fieldsummary } from './fieldsummary/index.js';
import { filldown } from './filldown.js';
import { fillnull } from './fillnull.js';
import { foreach } from './foreach/index.js';
import { format } from './format.js';
import { fromjson } from './fromjson.js';
import { gentimes } from './gentimes.js';
import { head } from './head.js';
import { inputlookup } from './inputlookup.js';
import { iplocation } from './iplocation/index.js';
import { join } from './join.js';
import { lookup } from './lookup/index.js';
import { makecontinuous } from './makecontinuous.js';
import { makemv } from './makemv.js';
import { makeresults } from './makeresults.js';
import { map } from './map.js';
import { metadata } from './metadata.js';
import { multikv } from './multikv/index.js';
import { multisearch } from './multisearch.js';
import { mvcombine } from './mvcombine.js';
import { mvexpand } from './mvexpand.js';
import { nomv } from './nomv.js';
import { outputlookup } from './outputlookup.js';
import { patterns } from './patterns/index.js';
import { rangemap } from './rangemap.js';
import { rare } from './rare.js';
import { regex } from './regex.js';
import { rename } from './rename.js';
import { replace } from './replace.js';
import { returnCommand } from './return.js';
import { reverse } from './reverse.js';
import { rex } from './rex.js';
import { savedsearch } from './savedsearch.js';
import { search } from './search.js';
import { sort } from './sort.js';
import { spath } from './spath.js';
import { stats } from './stats.js';
import { strcat } from './strcat.js';
import { streamstats } from './streamstats/index.js';
import { table } from './table.js';
import { tail } from './tail.js';
import { timechart } from './timechart.js';
import { timewrap } from './timewrap.js';
import { tojson } from './tojson.js';
import { top } from './top.js';
import { transaction } from './transaction/index.js';
import { transpose } from './transpose.js';
import { trendline } from './trendline.js';
import { tstats } from './tstats.js';
import { union } from './union.js';
import { untable } from './untable.js';
import { walklex } from './walklex.js';
import { where } from './where.js';
import { xmlkv } from './xmlkv.js';
import { xyseries } from './xyseries.js';

export const COMMANDS: readonly CommandDefinition[] = [
  append,
  appendcols,
  appendpipe,
  dbinspect,
  dedup,
  filldown,
  fillnull,
  format,
  head,
  inputlookup,
  join,
  lookup,
  makeresults,
  map,
  metadata,
  mvcombine,
  outputlookup,
  returnCommand,
  reverse,
  savedsearch,
  search,
  sort,
  tail,
  transaction,
  walklex,
  evalCommand,
  where,
  table,
  fields,
  rename,
  rex,
  regex,
  spath,
  fromjson,
  xmlkv,
  extract,
  convert,
  replace,
  strcat,
  rangemap,
  makemv,
  mvexpand,
  nomv,
  foreach,
  addinfo,
  fieldformat,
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
  union,
  multisearch,
  tojson,
  multikv,
  timewrap,
  trendline,
  autoregress,
  makecontinuous,
  gentimes,
  iplocation,
  collect,
];
