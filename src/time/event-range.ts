/** The times that an event may take from a sender, or from its file. */

/** From 1940 to 2200, in seconds. The difference of any two such times is still exact in microseconds. */
export const TIME_RANGE = [-946_771_200, 7_258_118_400] as const;

export function isInTimeRange(micros: number): boolean {
  return micros >= TIME_RANGE[0] * 1e6 && micros <= TIME_RANGE[1] * 1e6;
}
