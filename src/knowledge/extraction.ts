/** An `[[extract]]` rule that has a regex. */

import type { ExtractRule } from '../config/definitions.js';
import { type EventCursor, type Value, visibleName } from '../fields/event-fields.js';
import { cleanName } from '../formats/layer.js';
import { compilePattern, matchesOf, type Pattern } from '../spl/regex/index.js';
import { fromValues, valuesOf } from '../spl/rows/row.js';
import { removeColours } from '../terms/decodings.js';
import { computed, type Derivation, type Scope, within } from './derivation.js';
import { defined, refuseDefinition } from './rule.js';

/** In both, `$1` and `${name}` stand for a group. */
type Template = readonly [name: string, value: string];

const FORMAT_PAIR = /\s*(?:"([^"]*)"|(\S+?))::(?:"([^"]*)"|(\S+))\s*/gy;
const GROUP = /\$(\d+)|\$\{([^}]+)\}/g;
const KEY_GROUP = /^_KEY_(.+)$/;

export class Extraction {
  /** The fields whose names are fixed. */
  readonly names: readonly string[];
  /** Whether it also takes names from the text, and so may give any field. */
  readonly isOpen: boolean;
  private readonly pattern: Pattern;
  private readonly templates: readonly Template[];
  private lastInput: Value | undefined;
  private lastFound = new Map<string, string[]>();

  /** `input` gives the field that the regex reads. */
  constructor(
    private readonly rule: ExtractRule,
    readonly scope: Scope,
    private readonly input: () => Derivation,
  ) {
    this.pattern = defined(rule.origin, () => compilePattern(rule.regex as string, 'g'));
    this.templates = defined(rule.origin, () => templatesOf(this.pattern, rule.format));
    const fixed = this.templates.flatMap(([name]) => (name.search(GROUP) < 0 ? visibleName(name) : []));
    this.names = [...new Set(fixed)];
    this.isOpen = fixed.length < this.templates.length;
  }

  /** `convert` changes the value that the regex gives. */
  derive(name: string, convert = (value: Value): Value | undefined => value): Derivation {
    const compute = ([input]: readonly (Value | undefined)[]): Value | undefined => {
      const value = fromValues(this.foundIn(input).get(name) ?? []);
      return value === undefined ? undefined : convert(value);
    };
    return within(this.scope, () => computed({ inputs: [this.input()], compute }));
  }

  namesIn(event: EventCursor): Iterable<string> {
    return this.scope.has(event) ? this.foundIn(this.input().read(event)).keys() : [];
  }

  private foundIn(input: Value | undefined): ReadonlyMap<string, string[]> {
    if (input === this.lastInput) return this.lastFound;
    const { pattern, rule } = this;
    const found = new Map<string, string[]>();
    const limit = rule.repeat || this.isOpen ? Number.POSITIVE_INFINITY : 1;
    for (const match of valuesOf(input).flatMap((text) => matchesOf(pattern.regex, removeColours(text), limit))) {
      const fill = (template: string): string =>
        template.replace(GROUP, (_, number, name) => match[pattern.group(match, name ?? Number(number)) ?? -1] ?? '');
      for (const [key, template] of this.templates) {
        const name = visibleName(key.search(GROUP) < 0 ? key : cleanName(fill(key)));
        const value = fill(template);
        if (!name || !value) continue;
        if (!found.has(name)) found.set(name, [value]);
        else if (rule.repeat) found.get(name)?.push(value);
      }
    }
    [this.lastInput, this.lastFound] = [input, found];
    return found;
  }
}

/** As in Splunk, the groups `_KEY_x` and `_VAL_x` give a name and its value. */
function templatesOf({ names }: Pattern, format = ''): Template[] {
  const ofGroups = names.flatMap((name): Template[] => {
    const [, suffix] = KEY_GROUP.exec(name) ?? [];
    if (suffix !== undefined) return [[`\${${name}}`, `\${_VAL_${suffix}}`]];
    return name.startsWith('_VAL_') ? [] : [[name, `\${${name}}`]];
  });
  const pairs = [...format.matchAll(FORMAT_PAIR)];
  if (pairs.reduce((length, [pair]) => length + pair.length, 0) < format.length)
    refuseDefinition('the format is not a list of names and values.', "Write it as 'user::$1 $2::$3'.");
  const templates = [...ofGroups, ...pairs.map(([, a, b, c, d]): Template => [a ?? b, c ?? d])];
  if (templates.length > 0) return templates;
  return refuseDefinition(
    'the regex has no named group, so it would make no field.',
    String.raw`Name one, as in 'ticket (?<ticket>\w+)'.`,
  );
}
