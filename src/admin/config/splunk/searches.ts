/** Converts the files of an app that name searches: macros, event types, tags and saved searches. */

import { tryOrUndefined } from '../../../ingest/discover/try.js';
import { wordText } from '../../../match/clause.js';
import { type Conf, isTrue, itemsOf, type Stanza, stanzasOf } from './conf-file.js';
import { type Item, itemOf, leaveOut } from './item.js';

function converted(file: string, conf: Conf, convert: (name: string, stanza: Stanza) => Omit<Item, 'label'>): Item[] {
  return stanzasOf(conf).map(([name, stanza]) =>
    itemOf(`${file} [${name}]`, () =>
      isTrue(stanza.get('disabled')) ? leaveOut('It is disabled.') : convert(name, stanza),
    ),
  );
}

const searchOf = (stanza: Stanza): string => stanza.get('search') || leaveOut('It has no search.');

export function macroItems(conf: Conf): Item[] {
  return converted('macros.conf', conf, (heading, stanza) => {
    if (isTrue(stanza.get('iseval'))) leaveOut('A macro is plain text here, and cannot be worked out by eval.');
    const [, name = heading, count = 0] = /^(.*)\((\d+)\)$/.exec(heading) ?? [];
    const parameters = Number(count) > 0 ? itemsOf(stanza.get('args')) : [];
    if (parameters.length !== Number(count)) leaveOut(`Its args must name ${count}.`);
    const key = parameters.length > 0 ? `${name}(${parameters.join(', ')})` : name;
    const text = stanza.get('definition') ?? leaveOut('It has no definition.');
    const remark = stanza.get('validation') ? 'Its arguments are not validated.' : undefined;
    return { table: { macros: { [key]: text || ' ' } }, remark };
  });
}

export function eventTypeItems(conf: Conf): Item[] {
  return converted('eventtypes.conf', conf, (name, stanza) => {
    if (/%\w+%/.test(name)) leaveOut("An event type's name cannot be a template.");
    const tags = itemsOf(stanza.get('tags')).map((tag) => [tag, [`eventtype=${wordText(name)}`]]);
    return { table: { eventtypes: { [name]: searchOf(stanza) }, tags: Object.fromEntries(tags) } };
  });
}

export function tagItems(conf: Conf): Item[] {
  return converted('tags.conf', conf, (heading, stanza) => {
    const decoded = (text: string): string => wordText(tryOrUndefined(() => decodeURIComponent(text)) ?? text);
    const [, field, value] = /^(.+?)\s*=\s*(.+)$/.exec(heading) ?? leaveOut('Its name is not FIELD=VALUE.');
    const tags = [...stanza].flatMap(([tag, state]) => (/^enabled$/i.test(state) ? tag : []));
    const test = `${decoded(field)}=${decoded(value.replace(/^"(.+)"$/, '$1'))}`;
    return { table: { tags: Object.fromEntries(tags.map((tag) => [tag, [test]])) } };
  });
}

export function savedSearchItems(conf: Conf): Item[] {
  return converted('savedsearches.conf', conf, (name, stanza) => {
    const lost = [
      ...(/^0?$/.test(stanza.get('dispatch.earliest_time') ?? '') ? [] : ['time range']),
      ...(stanza.get('cron_schedule') ? ['schedule'] : []),
      ...([...stanza].some(([key, value]) => /^action\.\w+$/.test(key) && isTrue(value)) ? ['actions'] : []),
    ];
    const remark = lost.length > 0 ? `Only the search is imported, without its ${lost.join(' and ')}.` : undefined;
    return { table: { searches: { [name]: searchOf(stanza) } }, remark };
  });
}
