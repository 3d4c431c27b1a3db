import type { Operator } from '../../../model/query';
import { formatCount } from '../../../model/units';
import {
  callsOf,
  chainFrom,
  columnsOf,
  inputsOf,
  inUserTerms,
  isKind,
  measure,
  nodeAs,
  operatorKey,
  outputRows,
  partsOf,
  toText,
  userTermsOf,
  type Expression,
} from '../../../plan';
import { adviceFix } from '../../config/proposal';
import { operatorRef, stageBrief } from '../../evidence/stage-text';
import { shorten } from '../../names/operator-names';
import { defineRule } from '../../rule';
import { operatorsOfKind } from './plan';

/** Spark also derives conditions from explodes, subqueries and row limits. */
function isWritten(term: Expression): boolean {
  const isDerived = callsOf(term).some(({ name }) => /^(isnotnull|size|row_number|\w*rank)$/.test(name));
  return !isDerived && columnsOf(term).length > 0 && partsOf(term).every(({ kind }) => kind !== 'subquery');
}

/** The source has already skipped what a pushed filter excludes, and a cache skips whole batches. */
function mayHaveFiltered(source: Operator | undefined): boolean {
  if (!isKind(source, 'scan', 'cache')) return false;
  const scan = nodeAs(source, 'scan');
  return scan?.source !== 'range' && (!scan?.pushedFilters || scan.pushedFilters.flatMap(userTermsOf).length > 0);
}

export const ineffectiveFilter = defineRule({
  id: 'ineffective-filter',
  subject: 'sql',
  role: { depth: 'reading', shows: 'rows' },
  name: 'Filter that removes nothing',
  explanation: {
    signal:
      'A filter passes every one of millions of rows. Inferred NULL checks and filters pushed into a scan do not count.',
    why: 'It may be a harmless guard. It may also compare the wrong types or values, so that everything after it handles too much.',
    remedy: 'Check the types and literals in the condition.',
  },
  thresholds: {
    rows: { default: 1_000_000, unit: 'count', description: 'The least number of rows that reach the filter.' },
    keptShare: { default: 1, unit: 'share', description: 'The share of them that it keeps.' },
  },
  advisory: true,
  detect(context, limits) {
    return operatorsOfKind(context, 'filter').flatMap(({ stage, query: { plan }, operator }) => {
      const kept = measure(operator, 'rows') ?? 0;
      if (kept < limits.keptShare * limits.rows) return [];
      const [input] = inputsOf(plan, operator);
      const rows = outputRows(plan, input) ?? 0;
      if (rows < limits.rows || kept < limits.keptShare * rows) return [];
      const written = userTermsOf(nodeAs(operator, 'filter')?.condition ?? null).filter(isWritten);
      const below = chainFrom(plan, input);
      // From Spark 3.5, a filter on a rank is applied early, below its window.
      if (written.length === 0 || below.some((other) => isKind(other, 'window-limit'))) return [];
      if (mayHaveFiltered(below.find((other) => !isKind(other, 'adapter')))) return [];
      return [{ key: operatorKey(operator), stages: [stage], facts: { plan, operator, written, rows, kept } }];
    });
  },
  describe({
    worst: {
      stages: [stage],
      facts: { plan, operator, written, rows, kept },
    },
  }) {
    const condition = shorten(
      toText(
        inUserTerms(
          plan,
          written.reduce((a, b) => ({ kind: 'operation', symbol: 'AND', args: [a, b] })),
        ),
      ),
      200,
    );
    return {
      title: `A filter in stage ${stage.id} kept ${kept === rows ? 'every' : 'nearly every'} row`,
      brief: stageBrief(stage, `${formatCount(kept)} of ${formatCount(rows)} rows kept`),
      summary: `${formatCount(kept)} of ${formatCount(rows)} rows passed the filter. That is fine for a guard, but not if it was meant to narrow the data.`,
      evidence: [{ label: 'Condition', value: condition }],
      operator: operatorRef(stage, operator),
      fixes: [
        adviceFix({
          title: 'Check the condition',
          detail:
            'Look for a comparison of strings that should be numbers or dates, a wrong unit, or an OR that is always true.',
        }),
      ],
    };
  },
});
