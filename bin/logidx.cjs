#!/usr/bin/env node
const { loadChunk, saveCodeCaches } = require('./run-bundle.cjs');

process.on('exit', saveCodeCaches);
loadChunk('search', 'cli.js');
