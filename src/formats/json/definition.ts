/** JSON: a record on each line, records that span lines, or an object after some other text. */

import type { Format } from '../format.js';
import { jsonAfterPrefix, jsonObject } from './fields.js';
import { jsonSpellings, levelInEmbeddedJson, levelInJson } from './level.js';

export const json: Format = {
  name: 'json',
  jsonFields: jsonObject,
  level: { inJson: (text) => levelInJson(text), spellings: jsonSpellings },
};

export const jsonDocument: Format = { name: 'json_document' };

export const embeddedJson: Format = {
  name: 'embedded_json',
  fields: jsonAfterPrefix,
  level: { inMessage: levelInEmbeddedJson, spellings: jsonSpellings },
};
