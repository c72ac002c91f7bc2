// The folders of src/, from the top. Each may import only from the rows below its own.
const LAYERS = [
  ['cli/'],
  ['cluster/'],
  ['ui/', 'server/', 'page/'],
  ['explore/'],
  ['client/', 'render/', 'alerts/'],
  ['wire/'],
  ['index.ts'],
  ['admin/'],
  ['ingest/', 'search/'],
  ['knowledge/'],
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
    {
      name: 'page-only-in-browsers',
      comment: 'Node code serves and embeds the files that the build makes of the page, and never imports it.',
      severity: 'error',
      from: { pathNot: '^src/page/' },
      to: { path: '^src/page/|node_modules/uplot/' },
    },
    {
      name: 'no-circle',
      comment: 'A circle of type imports counts too: neither file can be understood without the other.',
      severity: 'error',
      from: {},
      to: { circular: true },
    },
    {
      name: 'no-dev-dependency',
      comment: 'An installed logidx has only the packages in `dependencies` and `optionalDependencies`.',
      severity: 'error',
      from: {},
      // The build puts uPlot in the page's script.
      to: { dependencyTypes: ['npm-dev', 'npm-no-pkg', 'npm-unknown'], pathNot: 'node_modules/uplot/' },
    },
    {
      name: 'unresolved',
      comment: 'The other rules cannot judge an import that is not found. Build first, so that the kernels exist.',
      severity: 'error',
      from: {},
      to: { couldNotResolve: true },
    },
    {
      name: 'bucket-layout-is-private',
      comment: "Other folders use the bucket's reader and writer, so that a new layout changes only bucket/.",
      severity: 'error',
      from: { pathNot: '^src/bucket/' },
      to: { path: '^src/bucket/(v\\d+|common)/' },
    },
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
    exoticRequireStrings: ['requirePackage'],
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'node', 'default'] },
  },
};
