/** The folders under src/, lowest first. Each may import only those before it. */
const ROOMS = [
  'model',
  'settings',
  'store',
  'log',
  'plan',
  'replay',
  'history',
  'time',
  'analysis',
  'code',
  'protocol',
  'report',
  'session',
  'runs',
  'agent',
];
const before = (room) => ROOMS.slice(0, ROOMS.indexOf(room));
/** What knows a run only as the model, and not where it came from. */
const withoutReading = (rooms) => rooms.filter((room) => !['store', 'log', 'replay', 'history'].includes(room));

const mayImport = {
  ...Object.fromEntries(ROOMS.map((room) => [room, before(room)])),
  ...Object.fromEntries(
    ['plan', 'time', 'analysis', 'code', 'report'].map((room) => [room, withoutReading(before(room))]),
  ),
  worker: ROOMS,
  mcp: ROOMS.filter((room) => room !== 'session' && room !== 'replay'),
  cli: [...ROOMS, 'mcp'],
  // The extension host is shared with other extensions, so a run is opened only in a worker.
  extension: ROOMS.filter((room) => room !== 'session' && room !== 'replay'),
};

module.exports = {
  forbidden: [
    ...Object.entries(mayImport).map(([folder, others]) => ({
      name: `${folder}-layer`,
      severity: 'error',
      from: { path: `^src/${folder}/` },
      to: {
        path: '^(src|webview)/',
        pathNot: `^src/((assets|bytecode|fence)\\.ts|(${[folder, ...others].join('|')})/)`,
      },
    })),
    {
      name: 'runs-open-in-a-session',
      comment: 'A session masks what it gives out, so no shell may read or diagnose a run itself.',
      severity: 'error',
      from: { path: '^src/(agent|mcp|cli|worker|extension)/' },
      to: { path: '^src/(replay/|history/open-remote|analysis/diagnose)' },
    },
    {
      name: 'answers-are-made-in-a-worker',
      severity: 'error',
      from: { path: '^src/', pathNot: '^src/(worker|agent/answers)/' },
      to: { path: '^src/agent/answers/' },
    },
    {
      name: 'reads-pass-the-fence',
      comment: "Logs and code are read through src/fence.ts, which keeps an agent's tools within their folders.",
      severity: 'error',
      from: { path: '^src/(code|log|replay|store/disk)', pathNot: '^src/log/wasm' },
      to: { path: '^(node:)?fs(/promises)?$', dependencyTypesNot: ['type-only'] },
    },
    { name: 'model-imports-nothing', severity: 'error', from: { path: '^src/model/' }, to: { pathNot: '^src/model/' } },
    {
      name: 'vscode-in-extension-only',
      severity: 'error',
      from: { pathNot: '^src/extension/' },
      to: { path: '^vscode$|@types/vscode/' },
    },
    {
      name: 'webview-layer',
      severity: 'error',
      from: { path: '^webview/' },
      to: { path: '^src/', pathNot: '^src/(model|plan|time|protocol|analysis)/' },
    },
    {
      name: 'toolkit-in-one-file',
      comment: 'The toolkit is archived upstream, so it must stay easy to replace.',
      severity: 'error',
      from: { pathNot: '^webview/controls/toolkit\\.ts$' },
      to: { path: 'webview-ui-toolkit' },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'node', 'default'] },
  },
};
