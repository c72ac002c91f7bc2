// The lines of the life cycle's model. The first ones are in test/fixtures/layout-1.tar.gz, so they must not change.

export const WORDS = ['red', 'green', 'blue', 'grey', 'pink'];
export const START = Date.UTC(2026, 2, 14);
export const RELEASED_LINES = 24;

export const modelLine = (n) => `${new Date(START + n * 1000).toISOString()} n=${n} ${WORDS[(n >> 2) % WORDS.length]}`;
