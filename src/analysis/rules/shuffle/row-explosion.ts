import type { Fix } from '../../../model/finding';
import type { Operator, Plan } from '../../../model/query';
import { formatCount, formatRatio } from '../../../model/units';
import {
  ancestorsOf,
  columnNames,
  inputsOf,
  isKind,
  measure,
  nodeAs,
  operatorKey,
  outputRows as rowsOf,
  sideNames,
  sqlName,
  toPySparkArguments,
} from '../../../plan';
import { adviceFix, codeFix } from '../../config/proposal';
import { inSql, largestKeys, sqlList, withHint } from '../../languages/sql-forms';
import { barChart } from '../../evidence/charts';
import { keysPhrase, operatorRef, stageBrief, stageEvidence } from '../../evidence/stage-text';
import { defineRule } from '../../rule';
import type { RunContext } from '../../run-context';
import { exchangeWrittenBy } from '../../facts/shuffle-reads';
import { withoutCosts } from '../../../time/simulation/changes';
import type { Cost } from '../../../time/stage-cost';
import type { StageRun } from '../../../time/stage-run';
import { isStreaming } from '../../facts/streaming-stages';

interface Explosion {
  plan: Plan;
  operator: Operator;
  inputRows: number;
  outputRows: number;
}

function explosionOf(plan: Plan, operator: Operator, minRows: number): Explosion | null {
  const outputRows = isKind(operator, 'join', 'generate') ? measure(operator, 'rows') : null;
  // A join with no equality is nested-loop-join's.
  if (!outputRows || outputRows < minRows || nodeAs(operator, 'join')?.leftKeys.length === 0) return null;
  const inputs = inputsOf(plan, operator).map((input) => rowsOf(plan, input) ?? 0);
  if (inputs.length === 0 || inputs.includes(0)) return null;
  return { plan, operator, outputRows, inputRows: Math.max(...inputs) };
}

/** The stage itself, and those that had to read the extra rows from its shuffle. */
function stagesHit(stage: StageRun, { inputRows }: Explosion, context: RunContext): StageRun[] {
  if (stage.attempt.totals.shuffleWriteRecords <= 2 * inputRows) return [stage];
  const exchange = exchangeWrittenBy(stage);
  const readers = exchange
    ? context.stagesOf(exchange).filter((other) => context.parentsOf(other).includes(stage))
    : [];
  return [stage, ...readers];
}

export const rowExplosion = defineRule({
  id: 'row-explosion',
  subject: 'shuffle',
  role: { depth: 'data', shows: 'pairs', strains: ['balance', 'memory', 'shuffle', 'cpu'] },
  name: 'Row explosion',
  explanation: {
    signal: 'An explode or a join puts out many times the rows that it took in.',
    why: 'Spark sized the tasks for the input, and everything downstream handles the multiplied rows. In a join it means that the key repeats on both sides, which is often a mistake. The estimate is for the case that the rows need not multiply.',
    remedy:
      'Filter before exploding, or work on the array itself. For a join, make one side unique on the key, or complete the condition.',
  },
  thresholds: {
    explodeRatio: { default: 12, unit: 'ratio', description: 'Rows out against rows in, for an explode.' },
    joinRatio: { default: 5, unit: 'ratio', description: 'Rows out against the larger input, for a join.' },
    minRows: { default: 1_000_000, unit: 'count', description: 'The fewest rows put out.' },
  },
  detect: (context, { explodeRatio, joinRatio, minRows }) =>
    context.stagesWith('join', 'generate').flatMap((stage) => {
      const plan = stage.query?.plan;
      if (!plan) return [];
      const [facts] = stage.operators
        .flatMap((operator) => explosionOf(plan, operator, minRows) ?? [])
        .filter(
          ({ operator, inputRows, outputRows }) =>
            outputRows >= inputRows * (isJoin(operator) ? joinRatio : explodeRatio),
        )
        // Beside a larger flow of rows through the same stage, it is not what takes the time.
        .filter(
          ({ outputRows }) => outputRows > stage.attempt.totals.inputRecords + stage.attempt.totals.shuffleReadRecords,
        )
        .sort((a, b) => b.outputRows - a.outputRows);
      return facts ? [{ key: operatorKey(facts.operator), stages: stagesHit(stage, facts, context), facts }] : [];
    }),
  repair({ stages, facts: { plan, operator, inputRows, outputRows } }) {
    // Each operator from there on loses the rows that it got beyond the explosion's input.
    const path = [operator, ...ancestorsOf(plan, operator)];
    const rowsInto = (position: number): number =>
      (position > 0 ? rowsOf(plan, path[position - 1]) : null) ?? outputRows;
    const shares = new Map<Operator | null, number>(
      path.map((one, position) => [one, 1 - inputRows / rowsInto(position)]),
    );
    // The array is made, and the condition is tested, whatever comes of them.
    const stays = (cost: Cost): boolean => cost.operator === operator && cost.expression !== null;
    return stages.map((stage) => withoutCosts(stage, (cost) => !stays(cost) && (shares.get(cost.operator) ?? 0)));
  },
  describe(
    {
      worst: {
        stages: [stage],
        facts: { plan, operator, inputRows, outputRows },
      },
    },
    context,
  ) {
    const ratio = formatRatio(outputRows / inputRows);
    const keys = columnNames(
      plan,
      nodeAs(operator, 'join')?.leftKeys ?? nodeAs(operator, 'generate')?.generator ?? null,
    );
    const [rowsIn, rowsOut] = [inputRows, outputRows].map(formatCount);
    const fixes = isJoin(operator) ? joinFixes(plan, operator, isStreaming(stage, context)) : explodeFixes(keys);
    const slots = context.slotsOf(stage);
    if ((stage.loadedRows.length || stage.attempt.numTasks) < slots) fixes.push(spreadFirstFix(slots));
    return {
      title: `${isJoin(operator) ? `The join${keysPhrase('on', keys)}` : `An explode${keysPhrase('of', keys)}`} multiplied the rows ${ratio} in stage ${stage.id}`,
      brief: stageBrief(stage, `${rowsIn} rows became ${rowsOut}`),
      summary: isJoin(operator)
        ? `Its larger input had ${rowsIn} rows and it put out ${rowsOut}. The key repeats on both sides, so every row is paired with many.`
        : `It turned ${rowsIn} rows into ${rowsOut}, and everything after it had to handle them all.`,
      evidence: [
        stageEvidence(stage, context),
        { label: 'Rows in', value: rowsIn },
        { label: 'Rows out', value: rowsOut },
      ],
      chart: barChart('Rows', 'count', [
        { label: 'In', value: inputRows },
        { label: 'Out', value: outputRows, marked: true },
      ]),
      operator: operatorRef(stage, operator),
      fixes,
    };
  },
});

function isJoin(operator: Operator): boolean {
  return isKind(operator, 'join');
}

function joinFixes(plan: Plan, operator: Operator, inStream: boolean): Fix[] {
  const text = {
    title: 'Check for repeated keys',
    detail:
      'If one side should have a single row for each key, deduplicate it, or add the column that the condition lacks.',
    tradeOff: 'Removing duplicates changes the result, usually to the intended one.',
  };
  const { leftKeys = [], rightKeys = [] } = nodeAs(operator, 'join') ?? {};
  const counts = sideNames(plan, operator).map((name, side) => {
    const keys = toPySparkArguments(plan, side === 0 ? leftKeys : rightKeys);
    return (
      keys &&
      `${name}.groupBy(${keys.join(', ')}).agg(F.count(F.lit(1)).alias("key_rows")).orderBy(F.desc("key_rows")).show(10)`
    );
  });
  const queries = sideNames(plan, operator).map(
    (name, side) => `${largestKeys(sqlList(plan, side === 0 ? leftKeys : rightKeys) ?? '', sqlName(name))};`,
  );
  return [
    inStream || counts.includes(null)
      ? adviceFix(text)
      : codeFix(text, counts.join('\n'), inSql(leftKeys.length > 0 ? queries.join('\n\n') : null)),
    adviceFix({
      title: 'Aggregate before the join',
      detail:
        'If the pairs are only summed or counted afterwards, reduce each side to one row for each key first. If later joins drop most of the pairs, do those joins first.',
    }),
  ];
}

function explodeFixes(keys: string[]): Fix[] {
  return [
    adviceFix({
      title: 'Explode less, or not at all',
      detail: `Filter the rows, and the elements${keysPhrase('of', keys)}, before exploding. If the pieces are only grouped back together, array functions such as filter, transform and aggregate do it in place.`,
      tradeOff: 'Array functions run without code generation, so they pay when they spare a shuffle or many rows.',
    }),
  ];
}

function spreadFirstFix(slots: number): Fix {
  return codeFix(
    {
      title: 'Spread the rows before they multiply',
      detail: 'Fewer tasks had rows than there were cores.',
      tradeOff: 'It adds a small shuffle.',
    },
    `df = df.repartition(${2 * slots})`,
    inSql(withHint(`REPARTITION(${2 * slots})`)),
  );
}
