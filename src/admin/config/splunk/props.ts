/** Converts `props.conf`. The items come in the order in which Splunk applies them. */

import { groupBy } from '../../../base/group-by.js';
import { compareText } from '../../../base/text.js';
import type { FieldsTable, KnowledgeTable, ScopeTable } from '../../../config/knowledge-schema.js';
import { type Conf, itemsOf } from './conf-file.js';
import { type Item, itemOf, leaveOut } from './item.js';
import { byPrecedence, scopeWithout, testsOfScope } from './stanza-scope.js';
import type { Transforms } from './transforms.js';

const KINDS = ['TRANSFORMS', 'EXTRACT', 'REPORT', 'FIELDALIAS', 'EVAL', 'LOOKUP'];
const SETTING = new RegExp(`^(${KINDS.join('|')})(?:[-_](.*))?$`, 's');
/** These only label a source type, or ask for what logidx does anyway. */
const NEEDLESS =
  /^(?:description|category|pulldown_type|priority|disabled|TRUNCATE|MAX_EVENTS|NO_BINARY_CHECK|ANNOTATE_PUNCT|EVENT_BREAKER\w*|LEARN_\w+|AUTO_KV_JSON|KV_MODE=(?:auto\w*|json|xml))(?:=|$)/;

// biome-ignore format: a table
const REASONS: readonly (readonly [RegExp, string])[] = [
  [/^SEDCMD/, 'Events are stored as they come, so nothing is masked. "logidx export" can write an edited copy.'],
  [/^(?:TIME_|TIMESTAMP_|MAX_TIMESTAMP|MAX_DAYS|MAX_DIFF|DATETIME_|TZ)/, 'logidx detects times. If it errs, give time_format, time_field or tz in a [[source]] rule.'],
  [/^(?:LINE_BREAKER|SHOULD_LINEMERGE|BREAK_ONLY|MUST_)/, 'logidx detects where events end. If it errs, give line_breaker in a [[source]] rule.'],
  [/^CHARSET/, 'Give encoding in a [[source]] rule.'],
  [/^(?:KV_MODE|INDEXED_EXTRACTIONS|FIELD_|HEADER_)/, 'logidx always extracts the fields that it detects.'],
  [/./, 'logidx has no such setting.'],
];

interface Setting {
  readonly stanza: string;
  /** Of two stanzas, the one with the higher rank wins. */
  readonly rank: number;
  readonly key: string;
  readonly kind: number;
  readonly value: string;
}

export function propsItems(conf: Conf, transforms: Transforms): Item[] {
  const stanzas = [...conf].sort(byPrecedence);
  const setters = groupBy(
    stanzas.flatMap(([stanza, own], rank) => [...own].map(([key, value]) => ({ stanza, rank, key, value }))),
    ({ key }) => key,
  );
  /** A stanza's setting does not apply where a stanza that wins has one of the same name. A later EVAL replaces it anyway. */
  const scopeOf = ({ stanza, rank, key, kind }: Setting): ScopeTable => {
    const rivals =
      kind < 0
        ? []
        : (setters.get(key) ?? []).filter(
            (other) => other.rank > rank && (KINDS[kind] !== 'EVAL' || other.value === ''),
          );
    return scopeWithout(
      stanza,
      rivals.map((other) => other.stanza),
    );
  };
  const settings = stanzas.flatMap(([stanza, own], rank) =>
    // An empty value switches off a setting of `default/`.
    [...own].flatMap(([key, value]): Setting | [] => {
      const kind = KINDS.indexOf(SETTING.exec(key)?.[1] ?? '');
      return value === '' || NEEDLESS.test(`${key}=${value}`) ? [] : { stanza, rank, key, kind, value };
    }),
  );
  return settings.sort(inOrder).flatMap((setting) => {
    const { stanza, key, value } = setting;
    const label = `props.conf [${stanza}] ${key}`;
    if (!/^(?:REPORT|TRANSFORMS)/.test(key)) return itemOf(label, () => convert(setting, scopeOf(setting), transforms));
    const tableOf = (name: string): KnowledgeTable => ({
      extract: [{ ...scopeOf(setting), ...transforms.extraction(name, key.startsWith('TRANSFORMS')) }],
    });
    return itemsOf(value).map((name) =>
      itemOf(`${label} = ${name}`, () => ({ table: tableOf(name), remark: transforms.remarkOn(name) })),
    );
  });
}

/** Of two extractions the first wins, and of two other rules the last. Lookups can read each other, across stanzas. */
function inOrder(a: Setting, b: Setting): number {
  const [byKey, byStanza] = [compareText(a.key, b.key), a.rank - b.rank];
  if (a.kind !== b.kind) return a.kind - b.kind;
  if (a.kind < KINDS.indexOf('FIELDALIAS')) return byKey || -byStanza;
  return KINDS[a.kind] === 'LOOKUP' ? byKey || byStanza : byStanza || byKey;
}

function convert({ key, value }: Setting, scope: ScopeTable, transforms: Transforms): Omit<Item, 'label'> {
  const [, kind = key, name = ''] = SETTING.exec(key) ?? [];
  switch (kind) {
    case 'EXTRACT': {
      const [, regex = value, field] = /^(.*\S)\s+in\s+["']?([\w.:{}-]+)["']?$/s.exec(value) ?? [];
      // Splunk lets a dot match a line break here, and ^ and $ match at each line.
      return {
        table: { extract: [{ ...scope, regex: `(?ms)${transforms.expanded(regex)}`, ...(field && { field }) }] },
      };
    }
    case 'FIELDALIAS':
      return { table: { fields: aliasesOf(value).map((alias) => ({ ...scope, ...alias })) } };
    case 'EVAL':
      return { table: { fields: [{ ...scope, eval: { [name.replace(/^["']|["']$/g, '')]: value } }] } };
    case 'LOOKUP':
      return { table: { fields: [{ ...scope, lookup: [value] }] } };
    case 'rename':
    case 'sourcetype':
      return namedType(value, scope);
    default:
      return leaveOut(REASONS.find(([keys]) => keys.test(key))?.[1] as string);
  }
}

function aliasesOf(value: string): FieldsTable[] {
  const words = itemsOf(value).map((word) => word.replace(/^'(.+)'$/, '$1'));
  const aliases: FieldsTable[] = [];
  for (let i = 0; i < words.length; i += 3) {
    const [from, as = '', to] = words.slice(i, i + 3);
    if (!from || !to || !/^as(?:new)?$/i.test(as)) leaveOut('It is not a list of FIELD AS NAME.');
    aliases.push({ ...(as.length > 2 && { overwrite: false }), alias: { [to]: from } });
  }
  return aliases;
}

/** The events get a further name, which covers the stored ones too. */
function namedType(name: string, scope: ScopeTable): Omit<Item, 'label'> {
  const tests = testsOfScope(scope);
  if (tests.length === 0) leaveOut('A source type can be given by wildcards, but not by a regex.');
  const remark = scope.source_regex && `It became ${tests.join(' OR ')}, which may fit more paths.`;
  return { table: { sourcetypes: { [name]: tests } }, remark };
}
