/** `sigfig`: a product keeps the fewest significant figures of any factor, and a sum the fewest decimals. */

import type { Row } from '../../rows/row.js';
import { fixedText, numberValue } from '../numbers.js';
import { asNumber, asText, type Evaluate, type Operand } from '../operand.js';

export function significant(operand: Operand): Evaluate {
  return (row) => {
    const { number, decimals } = measure(operand, row);
    return Number.isFinite(number) && Number.isFinite(decimals) ? fixedText(number, decimals) : numberValue(number);
  };
}

/** Evaluates an operand and its precision. A whole number is exact, so it has infinitely many decimals. */
function measure({ evaluate, calculation }: Operand, row: Row): { number: number; decimals: number } {
  const datum = evaluate(row);
  const number = asNumber(datum) ?? Number.NaN;
  if (!calculation)
    return { number, decimals: /\.(\d+)$/.exec(asText(datum) ?? '')?.[1].length ?? Number.POSITIVE_INFINITY };
  const inputs = calculation.inputs.map((input) => measure(input, row));
  if (calculation.isSum) return { number, decimals: Math.min(...inputs.map(({ decimals }) => decimals)) };
  return {
    number,
    decimals: Math.min(...inputs.map((input) => input.decimals + magnitude(input.number))) - magnitude(number),
  };
}

function magnitude(number: number): number {
  return number === 0 ? 0 : Math.floor(Math.log10(Math.abs(number)));
}
