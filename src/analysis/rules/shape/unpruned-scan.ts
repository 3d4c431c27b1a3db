import type { Operator, Plan } from '../../../model/query';
import { countOf, formatBytes, formatCount } from '../../../model/units';
import {
  ancestorsOf,
  columnNames,
  isKind,
  measure,
  nodeAs,
  isWhole,
  operatorKey,
  subtreeOf,
  userTermsOf,
} from '../../../plan';
import { adviceFix } from '../../config/proposal';
import { keysPhrase, operatorRef, stageBrief, stageEvidence } from '../../evidence/stage-text';
import { datasetOf, scannedBytes } from '../../facts/file-scans';
import { defineRule } from '../../rule';
import { withoutCosts } from '../../../time/simulation/changes';
import type { Cost } from '../../../time/stage-cost';

const TIME_COLUMN = /date|day|month|year|hour|time|^(dt|ds|ts)$|_(dt|ts|at)$/i;

/** The last of the filters that a scan's rows meet before anything else can drop or multiply them. */
function filterAbove(plan: Plan, scan: Operator): Operator | null {
  let filter: Operator | null = null;
  for (const above of ancestorsOf(plan, scan)) {
    if (isKind(above, 'filter')) filter = above;
    else if (!isKind(above, 'adapter', 'project') && (nodeAs(above, 'python')?.style ?? 'group') === 'group') break;
  }
  return filter;
}

/** A scan puts out its partition columns, but does not read them from the files. */
function partitionColumnsOf(operator: Operator): string[] {
  const scan = nodeAs(operator, 'scan');
  if (!scan || !isWhole(scan.output)) return [];
  return scan.output.flatMap((column) =>
    column.kind === 'column' && !scan.columnTypes.has(column.name) ? column.name : [],
  );
}

export const unprunedScan = defineRule({
  id: 'unpruned-scan',
  subject: 'shape',
  role: { depth: 'data', shows: 'rows', strains: ['files', 'cpu'] },
  name: 'Partitions not pruned',
  explanation: {
    signal:
      'A scan reads every partition of a table, and a filter then drops nearly all the rows. It is a warning when the filter is on a partition column, or both are about time; otherwise the layout may simply not suit the query.',
    why: 'Spark skips folders only for a condition on the partition column that it can evaluate by itself. A condition on a timestamp does not prune a table that is partitioned by date, nor does one inside a Python UDF.',
    remedy: 'Add a plain condition on the partition column.',
  },
  thresholds: {
    keptShare: { default: 0.1, unit: 'share', description: 'The share of rows that the filter keeps, at most.' },
    minPartitions: { default: 5, unit: 'count', description: 'The fewest partitions read.' },
  },
  detect: (context, { keptShare, minPartitions }) =>
    context.stages.flatMap((stage) =>
      stage.operatorsOf('scan').flatMap((scan) => {
        const plan = stage.query?.plan;
        const partitions = measure(scan, 'partitionsRead') ?? 0;
        if (!plan || partitions < Math.max(2, minPartitions) || nodeAs(scan, 'scan')?.partitionFilters?.length !== 0)
          return [];
        const filter = filterAbove(plan, scan);
        if (!filter) return [];
        const [readRows, keptRows] = [measure(scan, 'rows'), measure(filter, 'rows')];
        if (!readRows || keptRows === null || keptRows > keptShare * readRows) return [];
        const columns = partitionColumnsOf(scan);
        const tested = columnNames(plan, userTermsOf(nodeAs(filter, 'filter')?.condition ?? null));
        const isRelated =
          tested.some((column) => columns.includes(column)) ||
          [columns, tested].every((names) => names.some((name) => TIME_COLUMN.test(name)));
        if (tested.length === 0) return [];
        return [
          {
            key: operatorKey(scan),
            stages: [stage],
            facts: { scan, partitions, readRows, keptRows, columns, tested, reading: subtreeOf(plan, filter) },
            advisory: !isRelated,
          },
        ];
      }),
    ),
  repair({ stages: [stage], facts: { partitions, readRows, keptRows, reading }, advisory }) {
    if (advisory) return null;
    // A range of rows seldom begins where a partition does, so it touches one more than it fills.
    const prunedShare = 1 - (Math.ceil((partitions * keptRows) / readRows) + 1) / partitions;
    const isPruned = ({ operator, activity }: Cost): boolean =>
      operator ? reading.includes(operator) : activity === 'scheduling';
    return [withoutCosts(stage, (cost) => isPruned(cost) && prunedShare)];
  },
  describe(
    {
      worst: {
        stages: [stage],
        facts: { scan, partitions, readRows, keptRows, columns, tested },
      },
    },
    context,
  ) {
    return {
      title: `Stage ${stage.id} read all ${formatCount(partitions)} partitions of ${datasetOf(scan)}`,
      brief: stageBrief(stage, `kept ${formatCount(keptRows)} of ${countOf(readRows, 'row')}`),
      summary: `The table is partitioned${keysPhrase('by', columns)}, but the filter${keysPhrase('on', tested)} ruled out no partition. Spark read ${countOf(readRows, 'row')} to keep ${formatCount(keptRows)}.`,
      evidence: [
        stageEvidence(stage, context),
        ...(scannedBytes(scan) > 0 ? [{ label: 'Files read', value: formatBytes(scannedBytes(scan)) }] : []),
        { label: 'Partition filters', value: 'none' },
      ],
      operator: operatorRef(stage, scan),
      fixes: [
        adviceFix({
          title: `Filter on ${columns.join(', ') || 'the partition column'} too`,
          detail:
            'Keep the present filter, and add the range of partitions that it implies, as a comparison with plain values. If it implies none, the table would need another layout to serve this query.',
          tradeOff: 'The two conditions must be kept in step, time zones included.',
        }),
      ],
    };
  },
});
