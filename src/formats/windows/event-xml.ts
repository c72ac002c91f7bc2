/** A Windows event as XML, with the field names of Splunk's add-on. Sysmon for Linux and .NET's traces share its form. */

import type { Format } from '../format.js';
import type { FieldValue, Layer } from '../layer.js';
import { type Level, levelNamed, SCALES } from '../level/names.js';
import { LazyValues, type NamedValues } from '../named-values.js';
import { isDeclaration, localName, type NamedValue, parseXml, valuesByLevel, type XmlElement } from '../xml/tree.js';
import { addEventId, addHashes, addLogon, LOGON_EVENTS, numberedLevel, windowsFields } from './common.js';

const OPENING = /^(?:<\?xml[^<>]*>\s*)?<(?:E2ETrace)?Event(?:\s[^<>]*)?>\s*<System[\s>]/;
/** These say which event this is, so its data cannot add to them. Any other name that comes twice has both values. */
const IDENTITY = /^(?:EventID|EventCode|EventRecordID|RecordNumber|Level|Channel|Computer|Provider)$/;
/** The names of the rendered values that would otherwise be mixed with the numbers that they stand for. */
const RENDERED_NAMES: ReadonlyMap<string, string> = new Map([
  ['Level', 'LevelDisplayName'],
  ['Task', 'TaskCategory'],
  ['Opcode', 'OpCode'],
]);
/** A fast path for the commonest fields, which needs no parse. */
const PLAIN_VALUES: ReadonlyMap<string, RegExp> = new Map([
  ['EventID', /<EventID(?: [^<>]*)?>(\d+)<\//],
  ['EventCode', /<EventID(?: [^<>]*)?>(\d+)<\//],
  ['Level', /<Level>(\d+)<\//],
  ['Channel', /<Channel>([\w/-]+)<\//],
  ['Computer', /<Computer>([\w.-]+)<\//],
]);

/** Splunk's names for the markup inside a section, such as `EventData_Xml`. They appear only when a search asks. */
const SECTION = /^([A-Za-z]+)(?:(?<=^System)_Props)?_Xml$/;

/** The text up to the end of `System`, if it is an event's. Windows writes that part, and no program's data is in it. */
export function systemPart(text: string): string | undefined {
  if (!OPENING.test(text)) return undefined;
  const end = text.indexOf('</System>');
  return end < 0 ? text : text.slice(0, end);
}

class EventXmlLayer extends LazyValues implements Layer {
  constructor(
    private readonly text: string,
    private readonly system: string,
  ) {
    super();
  }

  override field(name: string): FieldValue | undefined {
    return PLAIN_VALUES.get(name)?.exec(this.system)?.[1] ?? super.field(name) ?? this.section(name);
  }

  level(): Level | undefined {
    // A .NET trace numbers its levels in another way, and names them.
    const named = this.system.includes('<SubType') && /<SubType\s+Name=["'](\w+)["']/.exec(this.system)?.[1];
    return named ? levelNamed(named) : SCALES.windows.get(String(this.field('Level')));
  }

  private section(name: string): string | undefined {
    const tag = SECTION.exec(name)?.[1];
    return (tag && parseXml(this.text).find((element) => element.name === tag)?.value) || undefined;
  }

  protected read(values: NamedValues): void {
    const [system, ...sections] = parseXml(this.text)[1]?.children ?? [];
    for (const { name, value, attributes } of system?.children ?? []) {
      const given = attributes.get('Name');
      values.add(name, given ?? value);
      for (const [key, attribute] of attributes)
        if (!isDeclaration(key) && (key !== 'Name' || name !== 'SubType')) values.add(key, attribute);
    }
    const [[id], [record], [provider]] = ['EventID', 'EventRecordID', 'Provider'].map((name) => values.list(name));
    addEventId(values, id);
    values.add('RecordNumber', record);
    for (const [name, value] of sections.flatMap(valuesOf)) if (!IDENTITY.test(name)) values.add(name, value);
    addHashes(values);
    const logon = provider === 'Microsoft-Windows-Security-Auditing' ? LOGON_EVENTS.get(id) : undefined;
    if (logon)
      addLogon(values, logon, ...['TargetUserName', 'IpAddress', 'IpPort'].map((name) => values.list(name)[0]));
  }
}

function valuesOf(section: XmlElement): NamedValue[] {
  const { name, value = '', children } = section;
  if (children.length === 0) return [[localName(name), value]];
  // An attribute of a child of EventData is only the name of its value.
  if (name === 'EventData') return children.map((data) => [data.attributes.get('Name') || data.name, textInside(data)]);
  const values = [...valuesByLevel(section)].flat();
  return name === 'RenderingInfo' ? values.map(([key, text]) => [RENDERED_NAMES.get(key) ?? key, text]) : values;
}

/** python-evtx writes each item of an array as a `string` element. */
function textInside({ children, value = '' }: XmlElement): string {
  return children.length > 0 && children.every(({ name }) => name === 'string')
    ? children
        .map(({ value }) => value ?? '')
        .join('\n')
        .trim()
    : value;
}

export const windowsXml: Format = {
  name: 'XmlWinEventLog',
  opening: { sign: String.raw`<(?:\?xml|Event|E2ETraceEvent)` },
  parse(text) {
    const system = systemPart(text);
    return system === undefined ? undefined : new EventXmlLayer(text, system);
  },
  spellings: (level) => [numberedLevel(level, 'System')],
  ...windowsFields('RecordNumber', 'System_Props_Xml', ...RENDERED_NAMES.values()),
};
