/** Writes Splunk's XML, which is the default format of every REST reply. */

export const XML_TYPE = 'text/xml; charset=utf-8';
export const XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
/** XML cannot hold these, even as references. */
const FORBIDDEN = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g;

export interface Message {
  readonly type: 'INFO' | 'WARN' | 'ERROR' | 'FATAL';
  readonly text: string;
}

export function xmlText(text: string): string {
  return text
    .replace(/[&<>"\r]/g, (character) => ENTITIES[character] ?? reference(character))
    .replace(FORBIDDEN, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Escapes the attributes, but not `inner`, which must be XML already. */
export function element(name: string, inner: string, attributes: Record<string, string | number> = {}): string {
  const pairs = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${xmlText(String(value)).replace(/[\t\n]/g, reference)}"`,
  );
  return `<${name}${pairs.join('')}>${inner}</${name}>`;
}

export function messagesXml(messages: readonly Message[]): string {
  return element('messages', messages.map(({ type, text }) => element('msg', xmlText(text), { type })).join(''));
}

function reference(character: string): string {
  return `&#${character.charCodeAt(0)};`;
}
