import { expect, test } from 'vitest';
import { parseTermsFile } from '../../src/cli/terms-file.js';

test.each([
  ['# feed\r\n\r\n 192.0.2.1  # scanner\r\n// note\r\nAnn\r\nann\r\n', ['192.0.2.1', 'Ann']],
  ['192[.]0[.]2[.]1\n192(.)0(.)2(.)2\n192.0.2.3/32', ['192.0.2.1', '192.0.2.2', '192.0.2.3']],
  ['hxxps[://]bad[dot]example/a#b\nann[at]bad[.]example', ['https://bad.example/a#b', 'ann@bad.example']],
  ['"192.0.2.1",\n- bad.example\n-----\nno seat left', ['192.0.2.1', 'bad.example', 'no seat left']],
  ['Weekly feed\nseen;Indicator\n2026-03-01;192.0.2.1\n;\n', ['192.0.2.1']],
  ['ip\n192.0.2.1', ['192.0.2.1']],
])('%j', (text, terms) => {
  expect(parseTermsFile(text, 'list').terms).toEqual(terms);
});

test.each([
  ['# nothing\n', 'list has no terms.'],
  ['indicator,seen\n', 'list has no terms.'],
  ['a\n10.0.0.0/8', 'list, line 2: 10.0.0.0/8 is a subnet'],
  ['192.0.2.1,scanner', 'list, line 1, has several columns.'],
  ['a\0b\0', 'list is not a text file'],
])('%j is refused', (text, message) => {
  expect(() => parseTermsFile(text, 'list')).toThrow(message);
});
