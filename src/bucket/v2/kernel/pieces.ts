/** Steps through a stored skeleton's pieces, in the builder and in the decoder. */

import { PIECE_BYTES } from '../codes';

export function nextPiece(piece: usize): usize {
  return piece + PIECE_BYTES + load<u16>(piece, 4);
}
