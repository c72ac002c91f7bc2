/** Walks a JSON body's groups of records. Each record is parsed alone, so memory holds one at a time. */

import { MAX_JSON_DEPTH } from '../../../formats/json/fields.js';
import { MAX_RECORD_VALUES } from '../../limits.js';
import {
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  END,
  JsonScanner,
  OPEN_BRACE,
  OPEN_BRACKET,
  parseQuotingNumbers,
  QUOTE,
} from '../json-scanner.js';
import { Malformed, type Members, tooDeep, tooManyValues } from './members.js';
import { NO_LABELS, type RecordBatcher, type RecordEvent } from './record-batcher.js';

/** A double holds any whole number of fewer digits exactly. */
const LONG_NUMBER_LENGTH = 16;
const MAY_HAVE_LONG_NUMBER = /[:,[]\s*-?\d{16}/;

/** One kind of object that holds a list. Each key comes with its other spellings. */
export interface GroupShape {
  readonly listKeys: readonly string[];
  readonly labelKeys?: readonly string[];
  labelsFrom?(value: unknown): Members;
}

export interface BodyShape {
  /** The request, and then each kind of group within it. The last one's list has the records. */
  readonly groups: readonly GroupShape[];
  /** The most JSON values, and levels of them, that the protocol spends on one value of a record. */
  readonly overhead: number;
  eventFrom(record: unknown): RecordEvent;
}

/** A file of requests, one after another, is taken too. */
export function readJsonGroups(body: Buffer, shape: BodyShape, batcher: RecordBatcher): void {
  const remedy = `It must be an object with a list of ${shape.groups[0].listKeys[0]}.`;
  const json = new JsonScanner(body, (byte) => new Malformed(`The body's JSON is malformed at byte ${byte}.`, remedy));
  const walk = new GroupWalk(json, shape, batcher);
  while (json.peek() !== END) walk.readGroup(0);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

class GroupWalk {
  constructor(
    private readonly json: JsonScanner,
    private readonly shape: BodyShape,
    private readonly batcher: RecordBatcher,
  ) {}

  readGroup(level: number): void {
    const { json } = this;
    const { listKeys, labelKeys, labelsFrom } = this.shape.groups[level];
    let readLabels: (() => Members) | undefined = labelKeys ? undefined : NO_LABELS;
    const waitingLists: number[] = [];
    let hasList = false;
    let hasOther = false;
    if (level > 0 && json.peek() !== OPEN_BRACE) {
      this.skipText();
      this.fault(level, `An item of ${this.shape.groups[level - 1].listKeys[0]} is not an object.`);
      return;
    }
    json.expect(OPEN_BRACE);
    for (let hasMember = json.peek() !== CLOSE_BRACE; hasMember; hasMember = json.take(COMMA)) {
      const key = json.peek() === QUOTE ? (json.value() as string) : json.fail();
      json.expect(COLON);
      if (listKeys.includes(key)) {
        hasList = true;
        // Keys may come in any order, so a list has to wait if its labels have not come yet.
        if (readLabels) this.readList(level, readLabels);
        else waitingLists.push(json.skipValue());
      } else if (labelsFrom && labelKeys?.includes(key)) {
        const parse = this.skipToParseLater();
        readLabels = () => labelsFrom(parse());
      } else {
        hasOther ||= level === 0 || json.peek() === OPEN_BRACKET;
        json.skipValue();
      }
    }
    json.expect(CLOSE_BRACE);
    // Unknown keys are ignored, but records under the wrong key must not be acknowledged.
    if (hasOther && !hasList) this.fault(level, `The body has other data in place of ${listKeys[0]}.`);
    const end = json.at;
    for (const start of waitingLists) {
      json.at = start;
      this.readList(level, readLabels ?? NO_LABELS);
    }
    json.at = end;
  }

  private readList(level: number, readLabels: () => Members): void {
    const { json, shape, batcher } = this;
    const { listKeys, labelKeys } = shape.groups[level];
    if (!json.take(OPEN_BRACKET)) {
      if (this.skipText() !== 'null') this.fault(level, `The value of ${listKeys[0]} is not a list.`);
      return;
    }
    const readItems = (): void => {
      for (let hasItem = json.peek() !== CLOSE_BRACKET; hasItem; hasItem = json.take(COMMA)) {
        if (level + 1 < shape.groups.length) this.readGroup(level + 1);
        else {
          const parse = this.skipToParseLater();
          batcher.add(() => shape.eventFrom(parse()));
        }
      }
    };
    if (labelKeys) batcher.group(readLabels, readItems);
    else readItems();
    json.expect(CLOSE_BRACKET);
  }

  /** A fault at the top is the request's. Below that, it costs only its group. */
  private fault(level: number, message: string): void {
    const fault = new Malformed(message, 'Check that the URL suits the sender.');
    if (level === 0) throw fault;
    this.batcher.skipGroup(fault);
  }

  /** Passes the next value, which must be there, and returns its text. */
  private skipText(): string {
    const { json } = this;
    const start = json.skipValue();
    return json.at > start ? json.bytes.toString('latin1', start, json.at) : json.fail();
  }

  /** Passes the next value, so that the walk can go on even if the value turns out to be malformed. */
  private skipToParseLater(): () => unknown {
    const { json } = this;
    const { overhead } = this.shape;
    const start = json.skipValue();
    const { at: end, skippedDepth, skippedValues } = json;
    return () => {
      if (skippedDepth > (MAX_JSON_DEPTH + 1) * overhead) throw tooDeep();
      if (skippedValues > MAX_RECORD_VALUES * overhead) throw tooManyValues();
      const text = json.bytes.toString('utf8', start, end);
      try {
        return MAY_HAVE_LONG_NUMBER.test(text) ? parseQuotingNumbers(text, LONG_NUMBER_LENGTH) : JSON.parse(text);
      } catch {
        throw new Malformed(`The value at byte ${start} is not JSON.`, "Check the sender's escaping.");
      }
    };
  }
}
