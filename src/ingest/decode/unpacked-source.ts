/** The bytes of one source, after any archive or compression around them has been taken off. */

export interface UnpackedSource {
  /** The file's path; for a member, the archive's name, then "!/" and the member's path, at each level. */
  readonly name: string;
  /** The member's modification time if its archive records one, or else the file's. */
  readonly modifiedMilliseconds: number;
  /**
   * Read these, or stop reading them, before asking for the next source. The reader may keep and change each chunk.
   * Damage ends them early without an error, after all that could be read, and sets `isCutShort`.
   */
  readonly chunks: AsyncIterable<Buffer>;
  readonly isCutShort: boolean;
}
