/** Starts the search page. */

import { App } from './app/app.js';

new App(document.body).start();
