import { compareRuns } from '../../src/analysis/compare/compare';
import { buildApplication, operator, tasks, type ApplicationSpec } from './application';
import { digestOf } from './comparable';
import { diagnoseStrictly } from './findings';

export const stage = (seconds, details = {}) => ({ tasks: tasks(2, { durationMs: seconds * 1000 }), ...details });

export function scan(table, stageId) {
  const metadata = { Location: `InMemoryFileIndex(1 paths)[s3://lake/${table}]` };
  return operator('FileScan parquet [id#1]', { name: 'Scan parquet', metadata, stageIds: [stageId] });
}

export function write(table, stageId, child) {
  const name = 'Execute InsertIntoHadoopFsRelationCommand';
  return operator(`${name} s3://lake/${table}, false`, { name, stageIds: [stageId] }, child);
}

export const copy = (from, to, stageId) => ({ plan: write(to, stageId, scan(from, stageId)) });

export function finding(rule, stageIds, details = {}) {
  return {
    id: `${rule}-${stageIds}`,
    rule,
    severity: 'warning',
    title: rule,
    brief: '',
    stageIds,
    symptoms: [],
    ...details,
  };
}

export type Run = ApplicationSpec & { findings?: object[]; skippedRules?: string[] };

export function compare(before: Run, after: Run) {
  const [first, second] = [before, after].map(({ findings = [], skippedRules = [], ...spec }) => {
    const app = buildApplication(spec);
    const diagnosis = { ...diagnoseStrictly(app, {}, []), findings, skippedChecks: [{ rules: skippedRules }] };
    // A digest crosses a process boundary, and must survive it.
    return structuredClone(digestOf(app, diagnosis as never));
  });
  return compareRuns(first, second);
}

export const caveatKinds = ({ caveats }) => caveats.map(({ kind }) => kind);

export function groupsOf(comparison) {
  const groups = ['resolved', 'introduced', 'remaining', 'undecided'];
  return groups.flatMap((group) => comparison[group].map(({ rule }) => `${group} ${rule}`));
}

export const twoCopies = (first = 10, second = 10): Run => ({
  stages: [stage(first), stage(second)],
  queries: [copy('orders', 'a', 0), copy('visits', 'b', 1)],
});
