/** The W3C extended format of IIS and CloudFront, and Zeek's logs. Its events are rows of a table. */

import type { Format } from '../format.js';

export const w3c: Format = { name: 'w3c' };
