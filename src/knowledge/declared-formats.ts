/** The `[[extract]]` rules that have a `log_format`. They take part in reading an event's own fields. */

import type { ExtractRule } from '../config/definitions.js';
import { ownName } from '../fields/event-fields.js';
import { BUILT_IN_FORMATS, StreamFormats } from '../fields/stream-formats.js';
import type { Format } from '../formats/format.js';
import { userFormat } from '../formats/registry.js';
import type { FieldSet, Scope } from './derivation.js';
import { defined } from './rule.js';
import { streamScope } from './scope.js';

export class DeclaredFormats {
  readonly formats: StreamFormats;
  private readonly rules: readonly { readonly format: Format; readonly scope: Scope }[];

  constructor(extractions: readonly ExtractRule[], fields: FieldSet) {
    const rules = extractions.flatMap(({ logFormat, scope, origin }) =>
      logFormat ? { format: defined(origin, () => userFormat(logFormat)), scope: streamScope(scope, fields) } : [],
    );
    this.rules = rules;
    this.formats =
      rules.length === 0
        ? BUILT_IN_FORMATS
        : new StreamFormats((stream) => rules.flatMap(({ scope, format }) => (scope.ofStream(stream) ? format : [])));
  }

  /** The scopes of the formats that may cut this field from inside a word. */
  scopesCutting(name: string): Scope[] {
    const own = name === '_level' ? 'level' : ownName(name);
    return this.rules.flatMap(({ format, scope }) => (format.computedFields?.includes(own) ? scope : []));
  }
}
