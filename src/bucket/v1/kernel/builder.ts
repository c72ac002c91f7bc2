/** The exports of the module that builds buckets. This folder is AssemblyScript; `../builder-kernel.ts` loads it. */

export * from '../../../terms/kernel/index';
export { foldForCrc } from './crc-fold';
export { countLineFeeds, deflate, deflateInput, deflateOutput } from './deflate';
export { sectionAt, sectionBytes, sortTerms, writeTerms } from './lexicon';
