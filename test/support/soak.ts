/** Long randomised tests run at a small size in `npm test`, and at their full size in `npm run test:soak`. */
export const shortOrSoak = (short, soak) => (process.env.LOGIDX_SOAK ? soak : short);
