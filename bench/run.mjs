// Times Stagelight against the History Server. docs/performance.md describes the method.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { cpus } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { buildSync } from 'esbuild';
import { cacheDirectory, isInstalled } from '../scripts/conda.mjs';
import { isSparkInstalled, SPARK_VERSION } from '../scripts/spark.mjs';
import { GROWTH, LOGS, ownLog } from './logs.mjs';
import { measureHistoryServer, measureStagelight } from './measure.mjs';

/** Bundled as the product is, since tsx makes every call between modules slower. */
function bundled(script) {
  const outfile = join(import.meta.dirname, '..', 'out', `${basename(script, '.ts')}.cjs`);
  buildSync({ entryPoints: [script], outfile, bundle: true, platform: 'node', packages: 'external' });
  return outfile;
}

/** Rows that are scripts of their own, with the arguments that Node needs to run them. */
const SCRIPTS = {
  get views() {
    return [bundled('bench/views.ts')];
  },
  get worker() {
    return [bundled('bench/worker.ts'), LOGS.plain.make(), LOGS.wider.make()];
  },
  hints: ['--import', 'tsx', 'bench/hints.ts'],
  sql: ['--import', 'tsx', 'bench/sql.ts'],
  runs: ['bench/runs.mjs'],
  'driver-log': ['--import', 'tsx', 'bench/driver-log.ts'],
  editor: ['bench/editor.mjs'],
};
/** These time the editor's worker, so each Node runs them. */
const ON_EACH_NODE = ['views', 'worker'];
const ROWS = [...Object.keys(LOGS), 'growth', ...Object.keys(SCRIPTS)];

const USAGE = `Usage: npm run bench -- [options] [LOG...]

  --rows NAMES   Any of ${ROWS.join(',')}, or none. Default: all
  --repeats N    Runs of each side for each row. Default: 3
  --node PATH    A Node to run on; can be repeated. Default: this one, and code-server's if installed
  --no-server    Leave the History Server out
  LOG            A further log to time, as a file or a rolling directory`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rows: { type: 'string', default: ROWS.join(',') },
    repeats: { type: 'string', default: '3' },
    node: { type: 'string', multiple: true },
    'no-server': { type: 'boolean' },
    help: { type: 'boolean' },
  },
});
const rows = values.rows.split(',').filter((row) => row !== 'none');
const repeats = Number(values.repeats);
if (values.help || !rows.every((row) => ROWS.includes(row)) || !(repeats >= 1)) {
  console.log(USAGE);
  process.exit(values.help ? 0 : 2);
}

function editorNodes() {
  const installed = existsSync(cacheDirectory) ? readdirSync(cacheDirectory).filter(isInstalled) : [];
  return installed
    .filter((name) => name.startsWith('code-server'))
    .map((name) => join(cacheDirectory, name, 'bin', 'node'));
}

const nodes = (values.node ?? [process.execPath, ...editorNodes()]).map((path) => ({
  path,
  version: execFileSync(path, ['--version'], { encoding: 'utf8' }).trim(),
}));
const thisNode = { path: process.execPath, version: process.version };
const withServer = !values['no-server'] && isSparkInstalled();

const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
const medians = (runs) =>
  Object.fromEntries(Object.keys(runs[0]).map((figure) => [figure, median(runs.map((run) => run[figure]))]));
const megabytes = (bytes) => (Number.isNaN(bytes) ? '' : `${Math.round(bytes / 1e6).toLocaleString('en')} MB`);
const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);

function storedBytes(log) {
  const sizes = readdirSync(dirname(log), { recursive: true }).map((name) => statSync(join(dirname(log), name)));
  return sizes.reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0);
}

/** `profile` works out the findings, as `analyze` does, and then where the time went. */
async function timeLog({ title, make, huge }) {
  const log = make();
  const serverRuns = [];
  const runsByNode = nodes.map(() => []);
  // An untimed run brings the log into the file cache, for both sides, and saves each Node's bytecode.
  for (const { path } of nodes) measureStagelight(path, 'profile', log);
  for (let repeat = 0; repeat < repeats; repeat++) {
    if (withServer && !huge) serverRuns.push(await measureHistoryServer(log));
    nodes.forEach(({ path }, position) => runsByNode[position].push(measureStagelight(path, 'profile', log)));
  }
  const label = `${title} (${megabytes(storedBytes(log))})`;
  const server = serverRuns.length > 0 ? medians(serverRuns) : null;
  if (server) printRow(label, 'History Server', `${server.seconds.toFixed(2)} s`, megabytes(server.peakBytes), '', '');
  nodes.forEach(({ version }, position) => {
    const { seconds, peakBytes } = medians(runsByNode[position]);
    const speed = server ? `${(server.seconds / seconds).toFixed(1)}×` : '';
    const memory = server?.peakBytes ? `${Math.round((100 * peakBytes) / server.peakBytes)}%` : '';
    printRow(label, `Node ${version}`, `${seconds.toFixed(2)} s`, megabytes(peakBytes), speed, memory);
  });
}

function timeGrowth({ path, version }) {
  console.log(`\nMedians of ${repeats} on Node ${version}\n`);
  printRow('Log', 'Time, CPU time, peak memory', 'Ten times as many', 'With the profile too');
  printRow(...Array(4).fill('---'));
  for (const { title, usual, tenfold } of GROWTH) {
    const cells = [
      ['analyze', usual()],
      ['analyze', tenfold()],
      ['profile', tenfold()],
    ].map(([command, log]) => {
      const runs = Array.from({ length: repeats }, () => measureStagelight(path, command, log));
      const { seconds, cpuSeconds, peakBytes } = medians(runs);
      return `${seconds.toFixed(2)} s, ${cpuSeconds.toFixed(2)} s, ${megabytes(peakBytes)}`;
    });
    printRow(title, ...cells);
  }
}

const logs = [
  ...rows.filter((row) => row in LOGS).map((row) => LOGS[row]),
  ...positionals.map((path) => ownLog(resolve(path))),
];
if (logs.length > 0) {
  const against = withServer ? `History Server ${SPARK_VERSION}` : 'no History Server';
  console.log(`Medians of ${repeats} on ${cpus().length} cores of ${cpus()[0].model}; ${against}\n`);
  printRow('Log', 'Reader', 'Time', 'Peak memory', 'Speed against the server', 'Memory against the server');
  printRow(...Array(6).fill('---'));
}
for (const log of logs) {
  if (log.needsSpark && !isSparkInstalled()) printRow(log.title, 'Skipped: only Spark can write it', '', '', '', '');
  else await timeLog(log);
}
if (rows.includes('growth')) nodes.forEach(timeGrowth);
for (const row of rows.filter((name) => name in SCRIPTS)) {
  for (const { path, version } of ON_EACH_NODE.includes(row) ? nodes : [thisNode]) {
    console.log(`\n${row}, on Node ${version}`);
    const { status } = spawnSync(path, SCRIPTS[row], { cwd: join(import.meta.dirname, '..'), stdio: 'inherit' });
    if (status !== 0) process.exitCode = 1;
  }
}
