import { countOf, formatBytes } from '../../../model/units';
import { nodeAs } from '../../../plan';
import { pythonInputOf } from '../../calculators/inputs';
import { pythonOverhead } from '../../calculators/python-overhead';
import { configOf } from '../../config/effective';
import { managedServiceOf } from '../../config/managed-workers';
import { heapOf, overheadBytes } from '../../config/memory';
import { proposeAtLeast, proposeSetting, settingsFix } from '../../config/proposal';
import { sizeSetting } from '../../config/values';
import { operatorRef } from '../../evidence/stage-text';
import { defineRule } from '../../rule';
import type { StageRun } from '../../../time/stage-run';
import { takesArrowBatches } from '../failures/memory-fixes';

/** Row-at-a-time UDFs hold a hundred rows; the others hold whole batches or groups. */
const holdsManyRows = (stage: StageRun): boolean =>
  stage.operatorsOf('python').some((operator) => nodeAs(operator, 'python')?.usesArrow);
const NEARLY_FULL = 0.9;

export const pythonOverheadLow = defineRule({
  id: 'python-overhead-low',
  subject: 'memory',
  role: { depth: 'resource', shows: 'container' },
  name: 'Little memory for Python',
  explanation: {
    signal:
      "On YARN or Kubernetes, pandas or Arrow code runs with little memory outside the heap. It is a warning only when Python's measured memory nearly fills that room.",
    why: "Python workers live outside the JVM heap, in the container's overhead. When they outgrow it the container is killed, however empty the heap is.",
    remedy: 'Raise the overhead, not the heap, or use smaller Arrow batches.',
  },
  thresholds: {
    overheadShare: {
      default: 0.2,
      unit: 'share',
      description:
        "The room for Python as a share of the heap, below which it is low when Python's memory was not measured.",
    },
  },
  detect(context, { overheadShare }) {
    const config = configOf(context.app);
    if (!config.isYarn && !config.isKubernetes) return [];
    const roomBytes = overheadBytes(config) + (config.bytes('spark.executor.pyspark.memory') ?? 0);
    const peakBytes = pythonInputOf(undefined, context).measuredBytes || null;
    // Without a measurement, a service's own choice of overhead is no finding.
    const isServiceDefault =
      config.platform.service !== null &&
      (!config.isSet('spark.executor.memoryOverhead') || managedServiceOf(config) !== undefined);
    if (peakBytes === null && isServiceDefault) return [];
    const isLow =
      peakBytes === null ? roomBytes < overheadShare * heapOf(config).bytes : peakBytes > NEARLY_FULL * roomBytes;
    if (!isLow) return [];
    return context.stages.flatMap((stage) => {
      if (peakBytes === null ? !holdsManyRows(stage) : !stage.runsPython) return [];
      const input = pythonInputOf(stage, context);
      const { slots } = input;
      const { neededBytes } = pythonOverhead(input);
      if (neededBytes <= roomBytes) return [];
      const severity = peakBytes === null ? ('info' as const) : ('warning' as const);
      return [
        {
          key: '',
          stages: [stage],
          facts: { roomBytes, peakBytes, neededBytes, slots },
          severity,
          affectedMs: 0,
          weight: stage.wallMs,
        },
      ];
    });
  },
  describe(
    {
      worst: {
        stages: [stage],
        facts: { roomBytes, peakBytes, neededBytes, slots },
      },
    },
    { app },
  ) {
    const config = configOf(app, stage.attempt);
    const batchKey = 'spark.sql.execution.arrow.maxRecordsPerBatch';
    const hasLargeBatches = takesArrowBatches(stage) && (config.number(batchKey) ?? 0) > 2000;
    const fixes = [
      settingsFix(
        {
          title: 'Raise the memory overhead',
          detail: 'Add the size of any model that each worker loads.',
          tradeOff: 'Larger containers cost more, and fewer fit on a node.',
        },
        [
          proposeAtLeast(
            config,
            'spark.executor.memoryOverhead',
            sizeSetting(overheadBytes(config) + neededBytes - roomBytes),
          ),
        ],
      ),
      settingsFix(
        {
          title: 'Send smaller Arrow batches',
          detail: 'Each worker then holds fewer rows at once.',
          tradeOff: 'More calls into Python. Grouped functions still get whole groups.',
        },
        hasLargeBatches ? [proposeSetting(config, batchKey, 2000)] : [],
      ),
    ];
    const use =
      peakBytes === null
        ? `They typically need about ${formatBytes(neededBytes)}; their real use was not logged.`
        : `They were seen using ${formatBytes(peakBytes)}.`;
    return {
      title: `Python workers have only ${formatBytes(roomBytes)} outside the heap`,
      brief: `${formatBytes(roomBytes)} for ${countOf(slots, 'Python worker')}`,
      summary: `Each executor runs up to ${countOf(slots, 'Python worker')} in its overhead, and is killed if they outgrow it. ${use}`,
      evidence: [
        { label: 'Heap', value: formatBytes(heapOf(config).bytes) },
        { label: 'Outside the heap', value: formatBytes(roomBytes) },
      ],
      operator: operatorRef(stage, stage.operatorOf('python')),
      fixes: fixes.filter((fix) => fix !== null),
    };
  },
});
