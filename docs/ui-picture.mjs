// Makes ui.svg from the screen of the real UI, on the sample logs. Build first, then: node docs/ui-picture.mjs

import { cpSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { logidx, run } from '../bench/processes.mjs';
import { onScreen } from '../bench/terminal.mjs';

const [WIDTH, HEIGHT, PADDING] = [8.4, 18, 14];
const FONT = "ui-monospace,'SF Mono',Menlo,Consolas,'DejaVu Sans Mono',monospace";
/** The background, the text, and the eight colours. */
const DARK = [
  '#14171f',
  '#d6dae3',
  '#14171f',
  '#f2626b',
  '#7cc97f',
  '#e9c46a',
  '#5b8def',
  '#c792ea',
  '#56c7d6',
  '#d6dae3',
];

/** Blocks are drawn as shapes, since fonts leave gaps between them: width and height in eighths, and opacity. */
function blockOf(character) {
  const [rising, widening] = ['▁▂▃▄▅▆▇█', '▏▎▍▌▋▊▉'].map((blocks) => blocks.indexOf(character) + 1);
  const shade = { '░': 0.3, '▒': 0.6 }[character];
  return rising || widening || shade ? [widening || 8, rising || 8, shade ?? 1] : undefined;
}

/** The cells of a row, with those that look alike joined. */
function runsOf(line, [background, foreground, ...colours]) {
  const runs = [];
  for (let x = 0; x < line.length; x++) {
    const cell = line.getCell(x);
    const pair = [colours[cell.getFgColor()] ?? foreground, colours[cell.getBgColor()] ?? background];
    const [fill, behind] = cell.isInverse() ? pair.reverse() : pair;
    const text = cell.getChars() || ' ';
    const look = {
      fill,
      behind,
      isBold: cell.isBold(),
      isDim: cell.isDim(),
      shape: blockOf(text) || text === '─' ? text : '',
    };
    const last = runs.at(-1);
    if (last && !'▏▎▍▌▋▊▉'.includes(text) && Object.keys(look).every((key) => look[key] === last[key]))
      last.text += text;
    else runs.push({ ...look, x, text });
  }
  return runs;
}

export function svgOf({ cols, rows, buffer }, palette = DARK) {
  const round = (number) => Number(number.toFixed(2));
  const rectangle = (x, y, width, height, fill, opacity = 1) =>
    `<rect x="${round(x * WIDTH)}" y="${round(y * HEIGHT)}" width="${round(width * WIDTH)}" height="${round(height * HEIGHT)}" fill="${fill}"${opacity < 1 ? ` opacity="${round(opacity)}"` : ''}/>`;
  const shapes = [];
  const texts = [];
  for (let y = 0; y < rows; y++) {
    for (const { x, text, fill, behind, isBold, isDim, shape } of runsOf(buffer.active.getLine(y), palette)) {
      const opacity = isDim ? 0.55 : 1;
      if (behind !== palette[0]) shapes.push(rectangle(x, y, text.length, 1, behind));
      if (shape === '─') {
        shapes.push(rectangle(x, y + 0.5, text.length, 1 / HEIGHT, fill, opacity));
      } else if (shape) {
        const [width, height, shade] = blockOf(shape);
        shapes.push(rectangle(x, y + 1 - height / 8, (text.length * width) / 8, height / 8, fill, opacity * shade));
      } else {
        for (const { 0: words, index } of text.matchAll(/\S+(?: \S+)*/g)) {
          const escaped = words.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
          texts.push(
            `<text x="${round((x + index) * WIDTH)}" y="${y * HEIGHT + 14}" textLength="${round(words.length * WIDTH)}" fill="${fill}"${isBold ? ' font-weight="bold"' : ''}${isDim ? ` opacity="${opacity}"` : ''}>${escaped}</text>`,
          );
        }
      }
    }
  }
  const [width, height] = [round(cols * WIDTH + 2 * PADDING), rows * HEIGHT + 2 * PADDING];
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" font-family="${FONT}" font-size="14">
<title>logidx ui, searching the sample logs</title>
<rect width="${width}" height="${height}" rx="8" fill="${palette[0]}"/>
<g transform="translate(${PADDING} ${PADDING})">
<g shape-rendering="crispEdges">
${shapes.join('\n')}
</g>
${texts.join('\n')}
</g>
</svg>
`;
}

async function main() {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'logidx-picture-')));
  cpSync(join(import.meta.dirname, '../sample-logs'), join(cwd, 'logs'), { recursive: true, preserveTimestamps: true });
  await run(logidx('.logidx', 'ingest', 'logs'), { cwd });
  const query = 'order=482113';
  const ui = onScreen(logidx('.logidx', 'ui', '--query', query), { cols: 132, rows: 36, cwd, stateFolder: cwd });
  try {
    await ui.until(/events in/);
    ui.press('t03-11 14:57\r');
    await ui.until(/▌2026-03-11 14:57/);
    ui.press('z');
    await ui.until((lines) => lines.join().includes('at com.example') && !/[⠋-⠿]/.test(lines[0]));
    writeFileSync(join(import.meta.dirname, 'ui.svg'), svgOf(ui.terminal));
  } finally {
    await ui.close();
    rmSync(cwd, { recursive: true });
  }
}

if (process.argv[1] === import.meta.filename) await main();
