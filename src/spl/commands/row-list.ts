/** Commands that change or test one row at a time. */

import type { CommandDefinition } from '../command.js';
import { addinfo } from './addinfo.js';
import { convert } from './convert.js';
import { evalCommand } from './eval.js';
import { extract } from './extract.js';
import { fieldformat } from './fieldformat.js';
import { fields } from './fields.js';
import { foreach } from './foreach.js';
import { fromjson } from './fromjson.js';
import { makemv } from './makemv.js';
import { mvexpand } from './mvexpand.js';
import { nomv } from './nomv.js';
import { rangemap } from './rangemap.js';
import { regex } from './regex.js';
import { rename } from './rename.js';
import { replace } from './replace.js';
import { rex } from './rex.js';
import { spath } from './spath.js';
import { strcat } from './strcat.js';
import { table } from './table.js';
import { where } from './where.js';
import { xmlkv } from './xmlkv.js';

export const ROW_COMMANDS: readonly CommandDefinition[] = [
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
];
