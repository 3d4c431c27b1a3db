import type { Evidence, Fix } from '../../../model/finding';
import { countOf, formatDuration, formatPercent } from '../../../model/units';
import { coreTimeOf, coreUtilization } from '../../calculators/core-utilization';
import { wastedCost } from '../../calculators/wasted-cost';
import { configOf } from '../../config/effective';
import { managedServiceOf } from '../../config/managed-workers';
import { adviceFix, proposeSetting, settingsFix } from '../../config/proposal';
import { defineRule } from '../../rule';
import type { RunContext } from '../../run-context';
import { replayOnExecutors } from '../../../time/simulation/what-if';
import { isBatchRun } from '../../../time/batch-run';

/** A smaller cluster is proposed only if the run would take at most this much longer on it. */
const TOLERATED_SLOWDOWN = 1.1;
const FRACTIONS_TRIED = [0.125, 0.25, 0.5, 0.75];

export const lowUtilization = defineRule({
  id: 'low-utilization',
  subject: 'executors',
  role: { depth: 'resource', shows: 'cores' },
  blames: 'cluster',
  name: 'Idle cores',
  explanation: {
    signal: "Over a batch run on a cluster, tasks used a small share of the executors' core time.",
    why: 'Executors are paid for whether or not they have tasks. This costs money, not time, so it ranks below the findings that do.',
    remedy: 'Use fewer executors or dynamic allocation, more partitions, and less work on the driver alone.',
  },
  thresholds: {
    utilization: { default: 0.5, unit: 'share', description: 'The share of core time below which it is low.' },
    minRunMs: { default: 120_000, unit: 'ms', description: 'Shorter runs are mostly start-up, and are left out.' },
    warningUtilization: { default: 0.3, unit: 'share', description: 'The share below which it is a warning.' },
    warningIdleCoreMs: { default: 36_000_000, unit: 'ms', description: 'The least idle core time that is a warning.' },
  },
  detect(context, limits) {
    if (context.isLocal || context.stages.length === 0 || context.durationMs < limits.minRunMs || context.app.partial)
      return [];
    if (!context.shared(isBatchRun)) return [];
    const coreTime = coreTimeOf(context.app);
    const utilization = coreUtilization(coreTime);
    if (utilization === null || utilization >= limits.utilization) return [];
    const idleCoreMs = coreTime.availableCoreMs - coreTime.busyCoreMs;
    const isCostly = utilization < limits.warningUtilization && idleCoreMs >= limits.warningIdleCoreMs;
    return [
      {
        key: '',
        stages: [],
        facts: { utilization, idleCoreMs },
        severity: isCostly ? ('warning' as const) : ('info' as const),
      },
    ];
  },
  describe(
    {
      worst: {
        facts: { utilization, idleCoreMs },
      },
    },
    context,
  ) {
    const { durationMs, busyMs, settings } = context;
    // With prices, every finding gets its cost.
    const hourlyCost = settings.prices ? null : settings.hourlyCost;
    const evidence: Evidence[] = [
      { label: 'Idle core time', value: formatDuration(idleCoreMs) },
      { label: 'Time with no stage running', value: formatDuration(Math.max(0, durationMs - busyMs)) },
    ];
    if (hourlyCost !== null) {
      const cost = wastedCost({ durationMs, hourlyCost, utilization });
      evidence.push({
        label: 'Cost of the idle cores',
        value: `${cost.wastedCost.toFixed(2)} of ${cost.totalCost.toFixed(2)}`,
      });
    }
    const config = configOf(context.app);
    const release = adviceFix({
      title: 'Release executors while they are idle',
      detail:
        managedServiceOf(config)?.autoscaling ??
        'Dynamic allocation returns them between busy stages. It needs a shuffle service or shuffle tracking.',
      tradeOff: 'Stages wait for executors to come back.',
    });
    const isDynamic =
      config.bool('spark.dynamicAllocation.enabled') ||
      config.raw('spark.databricks.clusterUsageTags.clusterScalingType') === 'autoscaling';
    return {
      title: `Executors' cores were ${formatPercent(utilization)} used`,
      brief: `${formatDuration(idleCoreMs)} of idle core time`,
      summary: `Tasks used ${formatPercent(utilization)} of the core time that the run held, not counting garbage collection and fetch wait. The rest was paid for and idle.`,
      evidence,
      fixes: [fewerExecutorsFix(context, isDynamic), isDynamic ? null : release].filter((fix) => fix !== null),
    };
  },
});

function fewerExecutorsFix(context: RunContext, isDynamic: boolean): Fix | null {
  const peakExecutors = context.cores.peakDuring(context.app) / context.coresPerExecutor;
  const whatIf = replayOnExecutors(
    context,
    null,
    FRACTIONS_TRIED.map((fraction) => fraction * peakExecutors),
  );
  const smaller = whatIf?.scenarios.find(
    ({ durationMs, coreHours }) =>
      durationMs <= TOLERATED_SLOWDOWN * context.durationMs && coreHours < whatIf.actual.coreHours / TOLERATED_SLOWDOWN,
  );
  if (!whatIf || !smaller) return null;
  const config = configOf(context.app);
  const [before, after] = [context.durationMs, smaller.durationMs].map((ms) => formatDuration(ms));
  const text = {
    title: `Run on ${countOf(smaller.executors, 'executor')}`,
    detail: `Replaying the same tasks gives ${after === before ? `the same ${before}` : `${after} instead of ${before}`}, for ${formatPercent(1 - smaller.coreHours / whatIf.actual.coreHours)} less core time.`,
    tradeOff: 'There is less memory in all for caches, and less room for the data to grow.',
  };
  // A dynamic minimum above the maximum stops the launch.
  const canSet =
    !isDynamic ||
    ((config.number('spark.dynamicAllocation.minExecutors') ?? 0) <= smaller.executors &&
      (config.number('spark.executor.instances') ?? 0) <= smaller.executors);
  const key = isDynamic ? 'spark.dynamicAllocation.maxExecutors' : 'spark.executor.instances';
  return settingsFix(text, canSet ? [proposeSetting(config, key, smaller.executors)] : []) ?? adviceFix(text);
}
