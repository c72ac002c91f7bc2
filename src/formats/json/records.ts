/** The records of batches that keep their fields or their message in a place of their own. */

import { isPostgresJson, PostgresJsonLayer } from '../database/postgres-json.js';
import { type FieldSink, type Fields, type FieldValue, type Layer, oneOrMany } from '../layer.js';
import { isLevelKey, type Level } from '../level/names.js';
import { levelOfValue } from '../level/values.js';
import { jsonValues, objectUnder } from './fields.js';
import { JsonLayer } from './layer.js';
import { walkPairs } from './pairs.js';

/** Each record starts with one of these keys, whether its keys are in their maker's order or sorted. */
const OTLP_KEY = String.raw`(?:observed_?[Tt]|t)ime_?[Uu]nix_?[Nn]ano"|severity_?(?:[Nn]umber|[Tt]ext)"|attributes"\s*:\s*\[|body"\s*:\s*\{`;
const RECORD_START = new RegExp(String.raw`^\{\s*"(?:(_(?:index|id|type|shard|source)")|${OTLP_KEY})`);
const LOKI_ENTRY = String.raw`\[\s*"\d{16,19}"\s*,\s*"`;
const INSIGHTS_ROW = String.raw`\[\s*\{\s*"field"\s*:`;

export const ARRAY_RECORD_OPENING = `${LOKI_ENTRY}|${INSIGHTS_ROW}`;
const ARRAY_RECORD = new RegExp(`^(?:(${LOKI_ENTRY})|${INSIGHTS_ROW})`);

/** The layer of a text that is a JSON object. */
export function objectLayer(text: string): Layer {
  if (isPostgresJson(text)) return new PostgresJsonLayer(text);
  const start = RECORD_START.exec(text);
  return !start ? new JsonLayer(text) : start[1] ? new HitLayer(text) : new OtlpLayer(text);
}

/** The layer of a record that is a JSON array. */
export function arrayLayer(text: string): Layer | undefined {
  const start = ARRAY_RECORD.exec(text);
  return !start ? undefined : start[1] ? new LokiLayer(text) : new InsightsLayer(text);
}

/** A record with fields that are not named by their paths. They rank after any that `json` gives. */
abstract class BatchRecordLayer implements Layer {
  readonly isWrapper = true;
  private known: Map<string, string[]> | undefined = undefined;

  constructor(
    protected readonly text: string,
    private readonly json?: Layer,
  ) {}

  protected list(add: (name: string, value: string) => void): void {
    walkPairs(this.text, (name, value, isInPair) => isInPair && add(name, value));
  }

  field(name: string): FieldValue | undefined {
    const own = this.json?.field(name);
    const values = own === undefined ? this.named().get(name) : undefined;
    return values ? oneOrMany(values) : own;
  }

  all(sink: FieldSink): void {
    this.json?.all(sink);
    for (const [name, values] of this.named()) sink(name, oneOrMany(values));
  }

  pick(names: ReadonlySet<string>, sink: FieldSink): void {
    this.json?.pick?.(names, sink);
    for (const [name, values] of this.named()) sink(name, oneOrMany(values));
  }

  level(sourcetype: string): Level | null | undefined {
    let level = this.json?.level?.(sourcetype);
    for (const [name, [value]] of level ? [] : this.named())
      if (isLevelKey(name)) level ??= levelOfValue(name, value, () => false);
    return level;
  }

  message(): string | undefined {
    return this.json?.message?.();
  }

  program(): string | undefined {
    return this.json?.program?.();
  }

  quoted(): Fields | undefined {
    return this.json?.quoted?.();
  }

  protected named(): ReadonlyMap<string, readonly string[]> {
    if (this.known) return this.known;
    const known = new Map<string, string[]>();
    this.list((name, value) => known.get(name)?.push(value) ?? known.set(name, [value]));
    this.known = known;
    return known;
  }
}

/** OpenTelemetry's log record, whose attributes answer to their keys. */
class OtlpLayer extends BatchRecordLayer {
  constructor(text: string) {
    super(text, new JsonLayer(text));
  }

  protected override list(add: (name: string, value: string) => void): void {
    walkPairs(this.text, (name, value, isInPair) => {
      if (isInPair) add(name, value);
      else if (/^body\.string_?[Vv]alue$/.test(name)) add('body', value);
    });
  }

  override message(): string | undefined {
    // The server stores a record that was sent to it with plain members, and so with its body as a string.
    const [body] = [this.field('body') ?? []].flat();
    return body ?? super.message() ?? (this.named().get('message') ?? this.named().get('MESSAGE'))?.[0];
  }
}

/** A hit of Elasticsearch or OpenSearch, which wraps the document in its `_source`. */
class HitLayer extends BatchRecordLayer {
  constructor(text: string) {
    super(text, new JsonLayer(text));
  }

  protected override list(): void {}

  override message(): string | undefined {
    return objectUnder(this.text, '_source') ?? super.message();
  }
}

/** A row of CloudWatch Logs Insights, which is a list of pairs. */
class InsightsLayer extends BatchRecordLayer {
  override message(): string | undefined {
    return this.named().get('@message')?.[0];
  }
}

/** An entry of Loki: its time, its line, and perhaps an object of metadata. */
class LokiLayer extends BatchRecordLayer {
  protected override list(add: (name: string, value: string) => void): void {
    walkPairs(
      this.text,
      (path, value) => path.length > 3 && add(path.replace(/^\{\}\.(?:structuredMetadata\.|parsed\.)?/, ''), value),
    );
  }

  override message(): string | undefined {
    return jsonValues(this.text)[1];
  }
}
