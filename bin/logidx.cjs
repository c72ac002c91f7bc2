#!/usr/bin/env node
require('./run-bundle.cjs').loadChunk('search', 'cli.js');
