/** The bytes of one log, after any archive or compression around them has been taken off. */

export interface Content {
  /** The file's path; for a member, the archive's name, then "!/" and the member's path, at each level. */
  readonly name: string;
  /** Of the member, if its archive records that; else of the file. */
  readonly modifiedMilliseconds: number;
  /**
   * Read it, or stop reading it, before asking for the next content. Each chunk is the reader's to keep and change.
   * Damage ends it early and quietly, after all that could be read, and sets `isCutShort`.
   */
  readonly chunks: AsyncIterable<Buffer>;
  readonly isCutShort: boolean;
}
