/** The exports of the module that reads blocks. `../decoder-kernel.ts` loads it. */

export { allocate, freeFrom, reset } from './arena';
export { findOffsets, openBlock, rowIds, setIds, setSkeletonIds, setText, setTyped, wallTimes } from './columns';
export { findInValues, nextUnicodeValue } from './find';
export { markValues, offsetsOf, printColumn, rebuild, textOf, watchColumn } from './print';
export { evenIds, readFloats, readIds, readNumbers } from './read-numbers';
export {
  endGroups,
  FIRSTS,
  narrowIds,
  noIds,
  PICKS,
  pickRows,
  SET,
  splitGroups,
  startGroups,
  WEIGHTS,
} from './row-sets';
