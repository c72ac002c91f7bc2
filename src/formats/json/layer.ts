/** An event that is a JSON object. A key such as `message` holds a program's own line. */

import { removeColours } from '../../terms/decodings.js';
import type { FieldSink, Fields, FieldValue, Layer } from '../layer.js';
import type { Level } from '../level/names.js';
import { isWithheld, LoosePairs } from '../logfmt/fields.js';
import { commonField, hasCommonName } from './common-names.js';
import { jsonFields, jsonValues, topLevelField } from './fields.js';
import { levelInJson } from './level.js';
import { namedProperties } from './microsoft-365.js';

/** Some paths in a record, the likeliest first, with a quick way to tell which of them a text could have. */
class Paths {
  private readonly lastKeys: readonly string[];
  private pattern: RegExp | undefined = undefined;

  constructor(private readonly paths: readonly string[]) {
    this.lastKeys = paths.map((path) => path.slice(path.lastIndexOf('.') + 1));
  }

  /** The paths whose last key has a string in the text, at any depth. */
  candidatesIn(text: string): readonly string[] {
    this.pattern ??= new RegExp(String.raw`[".](${[...new Set(this.lastKeys)].join('|')})"\s*:\s*"`, 'g');
    const { pattern } = this;
    pattern.lastIndex = 0;
    let found: Set<string> | undefined;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) found = (found ?? new Set()).add(match[1]);
    return found ? this.paths.filter((_, i) => found.has(this.lastKeys[i])) : [];
  }
}

/** Where shippers, runtimes and log stores put the line that they wrap. */
// biome-ignore format: a table
const MESSAGE_PATHS = new Paths([
  'log', 'message', 'MESSAGE', '@message', 'Message', 'textPayload', 'body', 'Body', 'body.stringValue', 'line',
  'short_message', '_raw', 'result._raw', 'jsonPayload.log', 'jsonPayload.message', 'jsonPayload.MESSAGE',
  'properties.log', '_source.log', '_source.message',
]);
/** In a program's own record, these hold a request's body or a line of input, which someone else wrote. */
const DOUBTFUL_PATHS = ['body', 'Body', 'line'];
const OWN_RECORD_KEYS = ['msg', 'message', 'method', 'url', 'path', 'status', 'statusCode'];

/** Where journald, Fluentd and Fluent Bit, Vector, Logstash, rsyslog, Filebeat and OpenTelemetry name the program. */
// biome-ignore format: a table
const PROGRAM_PATHS = new Paths([
  'SYSLOG_IDENTIFIER', '_COMM', 'ident', 'appname', 'program', 'PROGRAM', 'programname', 'app-name', 'application_name',
  'log.syslog.appname', 'process.name', 'attributes.appname', 'labels.syslog_identifier',
  'jsonPayload.SYSLOG_IDENTIFIER', '_source.program', '_source.process.name',
]);

/** The paths of the members whose text a web client chose. */
const CLIENT_PATH = /(?:ur[il]|refer+er|agent|path|query(?:_?string)?|request|\bua)(?:\.(?:original|full))?(?:\{\})?$/i;

export class JsonLayer implements Layer {
  readonly isWrapper = true;
  /** Null if the record has none. */
  private line: string | null | undefined = undefined;
  private parsedProperties: ReadonlyMap<string, FieldValue> | undefined = undefined;

  constructor(private readonly text: string) {}

  field(name: string): FieldValue | undefined {
    const { text } = this;
    return (
      topLevelField(text, name) ??
      this.properties().get(name) ??
      commonField(name, text, (path) => topLevelField(text, path))
    );
  }

  pick(names: ReadonlySet<string>, sink: FieldSink): void {
    this.all(sink);
    for (const name of names) {
      const value = hasCommonName(name) ? this.field(name) : undefined;
      if (value !== undefined) sink(name, value);
    }
  }

  all(sink: FieldSink): void {
    for (const [name, value] of jsonFields(this.text)) sink(name, value);
    for (const [name, value] of this.properties()) sink(name, value);
  }

  level(): Level | undefined {
    return levelInJson(this.text);
  }

  /** journald gives priority 6 to whatever a service prints. */
  hasDefaultLevel(): boolean {
    return (
      this.text.includes('"_TRANSPORT"') && this.field('_TRANSPORT') === 'stdout' && this.field('PRIORITY') === '6'
    );
  }

  message(): string | undefined {
    if (this.line === undefined) this.line = this.findMessage() ?? null;
    return this.line ?? undefined;
  }

  program(): string | undefined {
    for (const path of PROGRAM_PATHS.candidatesIn(this.text)) {
      const name = this.field(path);
      if (name && name !== '-') return String(name);
    }
    return undefined;
  }

  /** `user=bob` within any of the object's other strings is a field too, as it would be in a plain line. */
  quoted(): Fields | undefined {
    const { text } = this;
    if (!text.includes('=')) return undefined;
    let strings: readonly (readonly string[])[] | undefined;
    const [own, chosen] = [0, 1].map(
      (i) =>
        new LoosePairs(
          text,
          () => {
            strings ??= this.stringsWithPairs();
            return strings[i];
          },
          i === 0 ? undefined : isWithheld,
        ),
    );
    return {
      field: (name) => own.field(name) ?? chosen.field(name),
      all(sink): void {
        own.all(sink);
        chosen.all(sink);
      },
      pick(names, sink): void {
        own.pick(names, sink);
        chosen.pick(names, sink);
      },
    };
  }

  private properties(): ReadonlyMap<string, FieldValue> {
    this.parsedProperties ??= namedProperties(this.text);
    return this.parsedProperties;
  }

  /** A single word, such as `"log":"access"`, is the message only if no other key has more. */
  private findMessage(): string | undefined {
    let word: string | undefined;
    for (const path of MESSAGE_PATHS.candidatesIn(this.text)) {
      const value = this.field(path);
      if (typeof value !== 'string' || value === '') continue;
      if (DOUBTFUL_PATHS.includes(path) && OWN_RECORD_KEYS.some((key) => this.has(key))) continue;
      if (/[\s{|,]/.test(value)) return withoutLineEnd(value);
      word ??= value;
    }
    return word;
  }

  private has(key: string): boolean {
    return this.text.includes(`"${key}"`) && topLevelField(this.text, key) !== undefined;
  }

  /** The program's own strings, and then those that a client chose. The message has layers of its own. */
  private stringsWithPairs(): string[][] {
    const message = this.message();
    const strings = jsonValues(this.text).filter((value) => value.includes('=') && withoutLineEnd(value) !== message);
    const members = strings.length > 0 ? [...jsonFields(this.text)] : [];
    const chosen = new Set(members.flatMap(([path, value]) => (CLIENT_PATH.test(path.slice(-40)) ? value : [])));
    return [false, true].map((isChosen) =>
      strings.filter((value) => chosen.has(value) === isChosen).map(removeColours),
    );
  }
}

/** Docker keeps the line's ending, which the formats inside do not expect. */
function withoutLineEnd(line: string): string {
  return line.endsWith('\n') ? line.slice(0, line.endsWith('\r\n') ? -2 : -1) : line;
}
