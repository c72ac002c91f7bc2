/** A parsed PCRE pattern. Its options, such as `(?i)`, have been applied to the nodes that they cover. */

export type Range = readonly [first: number, last: number];

export interface CharacterSet {
  readonly kind: 'set';
  readonly isNegated: boolean;
  readonly ranges: readonly Range[];
  /** Unicode properties, as JavaScript writes them. */
  readonly properties: readonly string[];
}

export interface Character {
  readonly kind: 'character';
  readonly code: number;
  readonly ignoresCase: boolean;
}

export type Assertion = 'start' | 'end' | 'lastLineEnd' | 'lineStart' | 'lineEnd' | 'boundary' | 'noBoundary';

export type Node =
  | Character
  | CharacterSet
  | { readonly kind: 'assertion'; readonly assertion: Assertion }
  /** `\K`: what came before is not part of the match. */
  | { readonly kind: 'restart' }
  | { readonly kind: 'reference'; readonly group: number | string; readonly ignoresCase: boolean }
  | { readonly kind: 'sequence' | 'choice'; readonly items: readonly Node[] }
  | { readonly kind: 'capture'; readonly number: number; readonly name: string | undefined; readonly body: Node }
  | { readonly kind: 'atomic'; readonly body: Node }
  | { readonly kind: 'look'; readonly opening: string; readonly body: Node }
  | {
      readonly kind: 'repeat';
      readonly min: number;
      readonly max: number;
      readonly isLazy: boolean;
      readonly body: Node;
    };
