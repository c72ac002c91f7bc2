import { expect, test } from 'vitest';
import { runQuery } from '../../support/spl.js';

const FIELDS = 'one=1, two="2", word="abc", empty="", list=split("b,a,10,9,a", ","), numbers=mvrange(1, 4)';

export async function valueFrom(expression, options) {
  return (await runQuery(`| makeresults | eval ${FIELDS} | eval result=${expression}`, options)).rows[0].result;
}

/** Each line is an expression, "=>", and its value as JSON; `null` if it has none. */
export function gives(table) {
  test.each(casesOf(table))('%s gives %s', async (expression, value) => {
    expect((await valueFrom(expression)) ?? null).toEqual(JSON.parse(value));
  });
}

/** Each line is a test, "=>", and whether it holds. */
export function holds(table) {
  test.each(casesOf(table))('%s is %s', async (expression, outcome) => {
    expect(await valueFrom(`if(${expression}, "true", "false")`)).toBe(outcome);
  });
}

/** Each line is an expression, "=>", and part of the message or the remedy. */
export function refuses(table) {
  test.each(casesOf(table))('%s is refused: %s', async (expression, words) => {
    const error = await valueFrom(expression).catch((thrown) => thrown);
    expect(`${error?.name}: ${error?.message} ${error?.remedy}`).toMatch(/^LogidxError/);
    expect(`${error.message} ${error.remedy}`).toContain(words);
  });
}

function casesOf({ raw: [text] }) {
  return text
    .trim()
    .split(/\n\s*/)
    .map((line) => line.split(/\s+=> /));
}
