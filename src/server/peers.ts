/** How a server asks the other nodes of its cluster about what only they hold. */

/** Takes the next piece of an answer's text, and resolves when there is room for more. */
export type Write = (text: string) => Promise<void>;

/** The question and the value cross the network as JSON. `write` rejects once the asker has gone. */
export type Answerer = (question: unknown, write: Write) => Promise<unknown>;

export interface OtherNodes {
  /** This node's id, which is 16 hex digits and changes at each start. */
  readonly self: string;
  /** The ids of the other live nodes. */
  readonly others: readonly string[];
  /** False while `others` may lack live nodes, because this one has been cut off. */
  readonly hearsAll: boolean;
  /** Resolves to the value of that node's `Answerer`. Rejects with its error, with `write`'s, or with `SilentPeer`. */
  ask(node: string, question: object, write: Write): Promise<unknown>;
  answerWith(answerer: Answerer): void;
}

export class SilentPeer extends Error {
  /** `isGone` is false if the node may only be slow, or cut off for a moment. */
  constructor(readonly isGone: boolean) {
    super('A node does not answer.');
  }
}
