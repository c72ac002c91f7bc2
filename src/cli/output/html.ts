/**
 * Writes a report as one HTML file, whose script draws it with the search page's code.
 *
 * Invariant: text from logs reaches the file only as JSON in which every `<` is escaped, so it can end no element.
 */

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { builtFile } from '../../base/package.js';
import { BASE_POLICY, REPORT_ID, type Report } from '../../wire/report.js';

const built = (name: string): string => readFileSync(builtFile(`page/${name}`), 'utf8');
const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
const escaped = (text: string): string => text.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);

export function reportHtml(report: Report): string {
  const [script, style] = [built('report.js'), built('style.css')];
  const policy = [...BASE_POLICY, `script-src ${hashOf(script)}`, `style-src ${hashOf(style)}`].join('; ');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(report.title)}</title>
<style>${style}</style>
</head>
<body>
<p class="unscripted">This report is drawn by its own script. Save the file, and open it in a browser that runs JavaScript.</p>
<script type="application/json" id="${REPORT_ID}">${JSON.stringify(report).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</body>
</html>
`;
}
