/** Indents JSON by moving only its white space, since parsing it would round long numbers and reorder keys. */

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g;
const MAX_INDENT = 30;

/** Returns undefined unless the text is JSON, or ends with a JSON object. */
export function prettyJson(text: string): string | undefined {
  const start = /^\s*[[{]/.test(text) && isJson(text) ? 0 : text.indexOf('{"');
  if (start < 0 || !isJson(text.slice(start))) return undefined;
  let depth = 0;
  const newLine = (by: number): string => {
    depth += by;
    return `\n${'  '.repeat(Math.min(depth, MAX_INDENT))}`;
  };
  const indented = text.slice(start).replace(TOKEN, (token) => {
    if (token === '{' || token === '[') return token + newLine(1);
    if (token === '}' || token === ']') return newLine(-1) + token;
    if (token === ',') return token + newLine(0);
    return token === ':' ? ': ' : token.trim();
  });
  return text.slice(0, start) + indented;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
