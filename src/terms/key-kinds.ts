/**
 * The first byte of a key that is not plain text. No token starts with such a byte, so each kind is a range of the
 * sorted lexicon. The kernel compiles this file too.
 */

/** An IPv4 address, as four octets. */
export const ADDRESS_KEY = 1;
/** `name::value`, for host, source, source type and indexed fields. */
export const FIELD_KEY = 2;
/** An even number of the digits 0-9a-f, two to a byte. Ids are most of a lexicon, and this halves them. */
export const EVEN_HEX_KEY = 3;
/** An odd number of hex digits, padded with a zero. */
export const ODD_HEX_KEY = 4;
/** The first `MAX_TOKEN_BYTES` of a longer token. */
export const LONG_KEY = 5;
/** A token of a timestamp, with `#` for each digit that varies. See `time-terms.ts`. */
export const TIME_KEY = 6;
/** The only key of this kind is posted wherever an id is. */
export const ANY_ID_KEY = 7;
/** Any other token is its own key, which starts at this byte or above. */
export const FIRST_TEXT_BYTE = 0x30;

export const MAX_TOKEN_BYTES = 128;

/** An *id* is a token of at least this many hex digits, one or more of them decimal. */
export const MIN_ID_DIGITS = 4;
/** The index finds an id by this many of its first digits. */
export const ID_PREFIX_DIGITS = 6;
