// The folders of src/, from the top. Each may import only from the rows below its own.
const LAYERS = [
  ['cli/'],
  ['cluster/'],
  ['ui/', 'server/'],
  ['client/', 'render/'],
  ['wire/'],
  ['index.ts'],
  ['admin/'],
  ['ingest/', 'search/'],
  ['spl/'],
  ['lookups/'],
  ['store/'],
  ['bucket/', 'match/', 'config/'],
  ['fields/'],
  ['formats/'],
  ['event/'],
  ['terms/', 'bloom/', 'time/'],
  ['base/'],
];

const anyOf = (folders) => `^src/(${folders.join('|')})`;

const layerRules = LAYERS.flatMap((row, i) =>
  row.map((folder) => ({
    name: `layer-${folder.replace(/\W.*/, '')}`,
    severity: 'error',
    from: { path: anyOf([folder]) },
    to: { path: '^src/', pathNot: anyOf([folder, ...LAYERS.slice(i + 1).flat()]) },
  })),
);

module.exports = {
  forbidden: [
    ...layerRules,
    { name: 'in-no-layer', severity: 'error', from: { path: '^src/', pathNot: anyOf(LAYERS.flat()) }, to: {} },
    {
      name: 'ink-only-in-ui',
      comment: 'A piped command must not load Ink.',
      severity: 'error',
      from: { pathNot: '^src/ui/' },
      to: { path: 'node_modules/(ink|react)/' },
    },
  ],
  options: { tsPreCompilationDeps: true, doNotFollow: { path: 'node_modules' } },
};
