/** Reads the folder of a Splunk app. */

import { lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { LogidxError, reasonOf } from '../../../base/errors.js';
import { formatBytes } from '../../../base/text.js';
import { decodingOf } from '../../../ingest/decode/decoding.js';
import { tryOrUndefined } from '../../../ingest/discover/try.js';
import { decodeLookup, MAX_LOOKUP_BYTES } from '../../../lookups/lookup-csv.js';
import { isLookupName } from '../../../lookups/lookups.js';
import { type Conf, readConf } from './conf-file.js';
import type { Item } from './item.js';
import { propsItems } from './props.js';
import { eventTypeItems, macroItems, savedSearchItems, tagItems } from './searches.js';
import { Transforms } from './transforms.js';

export interface App {
  readonly name: string;
  readonly items: readonly Item[];
  /** Reads each usable lookup file, by its name in a store. */
  readonly lookups: ReadonlyMap<string, () => Buffer>;
}

/** A later folder's settings replace an earlier one's. The first lets the user name a folder of loose files. */
const LAYERS = ['', 'default', 'local'];
const FILES = ['props', 'transforms', 'macros', 'eventtypes', 'tags', 'savedsearches'].map((name) => `${name}.conf`);
const MAX_CONF_BYTES = 32 * 1024 * 1024;

export function readApp(given: string): App {
  // Every app has a folder of each of these names, so they mean the app above them.
  const folder = resolve(given, LAYERS.includes(basename(resolve(given))) ? '..' : '');
  if (!tryOrUndefined(() => statSync(given).isDirectory()))
    throw notAnApp(`There is no folder at ${given}.`, 'Unpack a .spl or .tgz with "tar -xf" first.');
  const confs = new Map<string, Conf>(FILES.map((file) => [file, new Map()]));
  const others: Item[] = [];
  let isAnyRead = false;
  for (const layer of LAYERS) {
    for (const file of namesIn(join(folder, layer)).filter((name) => /\.conf$/i.test(name) && !name.startsWith('.'))) {
      const [conf, label] = [confs.get(file.toLowerCase()), join(layer, file)];
      if (!conf && file !== 'app.conf') others.push({ label, remark: 'logidx has nothing like this file.' });
      if (!conf) continue;
      isAnyRead = true;
      for (const line of readConf(textOf(join(folder, label)), conf))
        others.push({ label: `${label}, line ${line}`, remark: 'It is neither a stanza nor a setting of one.' });
    }
    if (layer && namesIn(join(folder, layer, 'data')).length > 0)
      others.push({ label: join(layer, 'data'), remark: 'Dashboards and data models are not imported.' });
  }
  const lookups = lookupsIn(join(folder, 'lookups'), others);
  if (!isAnyRead && lookups.size === 0)
    throw notAnApp(`${given} has no ${FILES.join(', ')} or lookups.`, 'For several apps, import each in turn.');
  const [props, transforming, macros, eventTypes, tags, searches] = confs.values();
  const transforms = new Transforms(transforming);
  const items = [
    ...transforms.lookupItems(),
    ...propsItems(props, transforms),
    ...macroItems(macros),
    ...eventTypeItems(eventTypes),
    ...tagItems(tags),
    ...savedSearchItems(searches),
  ];
  return { name: basename(folder).replace(/[^\w-]+/g, '_') || 'app', items: [...items, ...others], lookups };
}

/** A link is not followed, since an app from elsewhere could point it at a secret. */
function lookupsIn(folder: string, leftOut: Item[]): App['lookups'] {
  const lookups = new Map<string, () => Buffer>();
  const names = tryOrUndefined(() => lstatSync(folder).isSymbolicLink()) ? [] : namesIn(folder);
  for (const name of names.filter(isLookupName)) {
    const path = join(folder, name);
    const read = (): Buffer => {
      const stats = lstatSync(path);
      if (!/\.csv(?:\.gz)?$/i.test(name) || !stats.isFile()) throw new Error('It is not a plain CSV file.');
      if (stats.size > MAX_LOOKUP_BYTES) throw new Error(`It is larger than ${formatBytes(MAX_LOOKUP_BYTES)}.`);
      const bytes = readFileSync(path);
      return /\.gz$/i.test(name) ? gunzipSync(bytes, { maxOutputLength: MAX_LOOKUP_BYTES }) : bytes;
    };
    try {
      decodeLookup(read(), name, () => {});
      lookups.set(name.replace(/\.gz$/i, ''), read);
    } catch (error) {
      leftOut.push({ label: `lookups/${name}`, remark: reasonOf(error) });
    }
  }
  return lookups;
}

function namesIn(folder: string): string[] {
  try {
    return statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder).sort() : [];
  } catch (error) {
    throw unreadable(folder, error);
  }
}

function textOf(path: string): string {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_CONF_BYTES)
      throw new Error(`it is not a file of up to ${formatBytes(MAX_CONF_BYTES)}`);
    const bytes = readFileSync(path);
    return new TextDecoder().decode(decodingOf(bytes).convert?.(bytes) ?? bytes);
  } catch (error) {
    throw unreadable(path, error);
  }
}

function unreadable(path: string, cause: unknown): LogidxError {
  const remedy = 'Nothing was imported. Make it readable, or move it away.';
  return new LogidxError('BAD_INPUT', { message: `${path} cannot be read: ${reasonOf(cause)}.`, remedy, cause });
}

function notAnApp(message: string, advice: string): LogidxError {
  return new LogidxError('BAD_INPUT', {
    message,
    remedy: `Give the folder of an app, which holds default/. ${advice}`,
  });
}
