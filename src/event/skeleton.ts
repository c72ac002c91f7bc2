/** What is left of an event when a grammar has taken out its values: its keys and punctuation, and a hole for each value. */

export interface Skeleton {
  /** Grammars and roles are numbered in `skeleton-codes.ts`. */
  readonly grammar: number;
  /** Whether its events may have a decoding, as `terms/decodings.ts` makes them. */
  readonly isEscaped: boolean;
  readonly holes: readonly Hole[];
  /** The text after the last hole. */
  readonly end: string;
}

export interface Hole {
  /** The text between the hole before and this one. */
  readonly before: string;
  readonly role: number;
  /** The column that has this hole's values. */
  readonly column: number;
  /** Present if the hole holds the event's own time. It is some other moment, written in the same way. */
  readonly sampleTime: string | undefined;
}

/** The text of an event with this skeleton. `textOf` is given each hole and its position. */
export function fill({ holes, end }: Skeleton, textOf: (hole: Hole, position: number) => string): string {
  let text = '';
  for (let i = 0; i < holes.length; i++) text += holes[i].before + textOf(holes[i], i);
  return text + end;
}
