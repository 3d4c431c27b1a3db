import type { Fix } from '../../../model/finding';
import type { Operator } from '../../../model/query';
import { formatBytes, formatCount, formatDuration, formatPercent } from '../../../model/units';
import { callsOf, measure, nodeAs, operatorKey, type PythonNode } from '../../../plan';
import { configOf, type SparkConfig } from '../../config/effective';
import { adviceFix, proposeSetting, settingsFix } from '../../config/proposal';
import { operatorRef, stageBrief } from '../../evidence/stage-text';
import { defineRule } from '../../rule';
import { shortenTasks } from '../../../time/simulation/changes';
import { pythonTimeOf, waitMs, waitShare } from './python-time';

/** With more failed attempts than this, the failure is the story and the timings are not the function's. */
const MOST_FAILED_SHARE = 0.05;
/** A UDF that sees less of the stage's rows is blamed only when the JVM did little but wait. */
const FEW_ROWS_SHARE = 0.01;
const MOSTLY_WAITING_SHARE = 0.8;

const styleOf = (operator: Operator): PythonNode['style'] => nodeAs(operator, 'python')?.style ?? 'batch';

/** Null for a lambda. */
function udfNameOf(operator: Operator): string | null {
  const name = callsOf(nodeAs(operator, 'python')?.functions ?? []).at(0)?.name;
  return name === undefined || name.startsWith('<') ? null : name;
}

export function pythonFixes(operator: Operator, config: SparkConfig): Fix[] {
  const style = styleOf(operator);
  const builtIns = adviceFix({
    title: 'Use built-in functions',
    detail:
      style === 'group'
        ? 'A built-in aggregate or window function runs inside the JVM, with no DataFrame to build for each group.'
        : 'Functions such as regexp_replace, when, from_json and transform run inside the JVM, and no row is copied. The estimate assumes this fix.',
  });
  if (style === 'group') {
    const detail =
      'Each call costs about a millisecond before it does anything. With many small groups, group by a hash bucket of the key and use pandas groupby inside.';
    return [
      builtIns,
      adviceFix({ title: 'Make fewer, larger calls', detail, tradeOff: 'A whole bucket must fit in memory.' }),
    ];
  }
  if (style === 'batch') {
    const detail =
      'The rows already arrive in batches. apply(), map() or a loop inside the function handles them one at a time again: use pandas or NumPy operations on whole columns, and load any model once.';
    return [builtIns, adviceFix({ title: 'Vectorise the function', detail })];
  }
  const vectorise = adviceFix({
    title: 'Use a pandas UDF',
    detail: `Where no built-in fits, make ${udfNameOf(operator) ?? 'the function'} a pandas_udf that takes each column as a pandas Series and works on all of it at once, with no apply().`,
    tradeOff: 'It needs pandas and PyArrow on the executors.',
  });
  const arrow = settingsFix(
    {
      title: 'Send the rows by Arrow',
      detail: 'Set it before the UDF is defined. It speeds up the copying, but not the function.',
      tradeOff: 'Values of the wrong type are converted differently.',
    },
    [
      nodeAs(operator, 'python')?.usesArrow === false
        ? proposeSetting(config, 'spark.sql.execution.pythonUDF.arrow.enabled', true)
        : null,
    ],
  );
  return [{ ...builtIns, change: { kind: 'built-ins' } }, vectorise, ...(arrow ? [arrow] : [])];
}

export const pythonUdf = defineRule({
  id: 'python-udf',
  subject: 'sql',
  role: { depth: 'resource', shows: 'python', strains: ['cpu'] },
  name: 'Time spent in a Python UDF',
  explanation: {
    signal:
      'A stage with a Python or pandas UDF spends much of its task time waiting for Python. Waiting that the run shows without Python too, as on a busy machine, does not count.',
    why: 'Rows are copied to a Python process and back, and the optimizer cannot see inside the function.',
    remedy: 'Use built-in functions. Where none fits, use a pandas UDF that works on whole columns.',
  },
  thresholds: {
    waitShare: { default: 0.3, unit: 'share', description: 'Task time spent waiting for a row-at-a-time UDF.' },
    pandasWaitShare: {
      default: 0.55,
      unit: 'share',
      description: 'The same for a pandas UDF, which is already the faster kind.',
    },
  },
  detect(context, limits) {
    return context.stagesWith('python').flatMap((stage) => {
      const python = pythonTimeOf(stage, context);
      const { totals, numFailedTasks, numTasks } = stage.attempt;
      if (!python || numFailedTasks > MOST_FAILED_SHARE * numTasks) return [];
      const { operator, rows, share } = python;
      if (share === 0 || share < (styleOf(operator) === 'row' ? limits.waitShare : limits.pandasWaitShare)) return [];
      const seesFewRows = rows !== null && rows < FEW_ROWS_SHARE * (totals.inputRecords + totals.shuffleReadRecords);
      if (seesFewRows && share < MOSTLY_WAITING_SHARE) return [];
      const name = udfNameOf(operator);
      return [
        {
          key: name ?? operatorKey(operator),
          stages: [stage],
          facts: { operator, name, share, rows },
        },
      ];
    });
  },
  repair({ stages: [stage], facts }, { app: { tasks } }) {
    const scale = facts.share / waitShare(stage);
    const metricsOf = (row: number): Parameters<typeof waitMs>[0] => ({
      runTimeMs: tasks.runTimeMs[row],
      cpuTimeNs: tasks.cpuTimeNs[row],
      gcTimeMs: tasks.gcTimeMs[row],
      fetchWaitTimeMs: tasks.fetchWaitTimeMs[row],
    });
    return [shortenTasks(stage, (row) => scale * waitMs(metricsOf(row)))];
  },
  describe(
    {
      worst: {
        stages: [stage],
        facts,
      },
    },
    { app },
  ) {
    const { operator, name, share, rows } = facts;
    const { runTimeMs, cpuTimeNs } = stage.attempt.totals;
    const kind = styleOf(operator) === 'row' ? 'Python UDF' : 'pandas UDF';
    const udf = name === null ? `a ${kind}` : `the ${kind} ${name}`;
    const sentBytes = measure(operator, 'bytesToPython');
    const manner = { row: 'one at a time', batch: 'in batches', group: 'a group at a time' }[styleOf(operator)];
    return {
      title: `Stage ${stage.id} spent its time in ${udf}`,
      brief: stageBrief(stage, `${formatPercent(share)} of task time waiting for Python`),
      summary: `The stage passed ${rows === null ? 'its' : formatCount(rows)} rows to ${udf}, ${manner}. The JVM waited for ${formatPercent(share)} of the task time.`,
      evidence: [
        { label: 'Operator', value: operator.name },
        { label: 'Task time', value: formatDuration(runTimeMs) },
        { label: 'JVM CPU time', value: formatDuration(cpuTimeNs / 1e6) },
        ...(sentBytes ? [{ label: 'Sent to Python', value: formatBytes(sentBytes) }] : []),
      ],
      operator: operatorRef(stage, operator),
      fixes: pythonFixes(operator, configOf(app, stage.attempt)),
    };
  },
});
