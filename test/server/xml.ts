import { DomUtils, parseDocument } from 'htmlparser2';

/** The texts of the elements at a path from the document's root. A step may be `name=attribute`. */
export function all({ text }, path) {
  const fits = (node, [name, attribute]) =>
    node.name === name && (!attribute || Object.values(node.attribs).includes(attribute));
  let nodes = [parseDocument(text, { xmlMode: true })];
  for (const step of path.split('/'))
    nodes = nodes.flatMap(({ children }) => children.filter((node) => fits(node, step.split('='))));
  return nodes.map(DomUtils.textContent);
}
