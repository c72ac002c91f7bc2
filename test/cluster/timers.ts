/** Shortens the cluster's timers, in this process and in those that it starts. It must be imported before the cluster's code. */

import { shortOrSoak } from '../support/soak.js';

/** Those whose expiry would fail a test on a loaded machine keep their real length. */
const SHORT = { beat: 400, lease: 2000, cut: 300, trouble: 1500, lag: 1000, upkeep: 300 };

export const timers = (more = {}) => ({ LOGIDX_TEST_TIMERS: JSON.stringify(shortOrSoak({ ...SHORT, ...more }, {})) });

Object.assign(process.env, timers());
