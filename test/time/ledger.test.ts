import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { toText } from '../../src/plan';
import { ledgerOf, type Part } from '../../src/time/ledger';
import { Run } from '../../src/time/run';
import { buildApplication, operator, START_MS, tasks, type ApplicationSpec } from '../builders/application';
import { applicationAt } from '../builders/events';

const total = (parts: Part[], field: 'wallMs' | 'coreMs' = 'wallMs') =>
  parts.reduce((sum, part) => sum + part[field], 0);
const partsOf = (spec: ApplicationSpec) => ledgerOf(new Run(buildApplication(spec)));

function secondsBy(parts: Part[], keyOf: (part: Part) => unknown = (part) => part.activity) {
  const seconds = {};
  for (const part of parts) seconds[String(keyOf(part))] = (seconds[String(keyOf(part))] ?? 0) + part.wallMs / 1000;
  return Object.fromEntries(
    Object.entries(seconds).map(([key, value]: [string, number]) => [key, Math.round(value * 10) / 10]),
  );
}

function assertAddsUp(run: Run) {
  const parts = ledgerOf(run);
  assert.ok(parts.every(({ wallMs, coreMs }) => wallMs > -1e-6 && coreMs > -1e-6));
  assert.ok(Math.abs(total(parts) - run.durationMs) < 1, `${total(parts)} of ${run.durationMs} ms`);
  assert.ok(Math.abs(total(parts, 'coreMs') - run.cores.coreMsDuring(run.app)) < 1);
}

describe('the ledger', () => {
  it('does not call a running task’s Python time compute', () => {
    const running = { durationMs: 10_000, status: 'RUNNING', cpuTimeNs: 0 } as const;
    const finished = { durationMs: 10_000, runTimeMs: 10_000, cpuTimeNs: 2e9 };
    const pythonShare = (name: string, ...stageTasks) => {
      const { python = 0, compute = 0 } = secondsBy(partsOf({ stages: [{ name, tasks: stageTasks }] })) as Record<
        string,
        number
      >;
      return Math.round((100 * python) / (python + compute));
    };
    assert.equal(pythonShare('sum at job.py:3', running, running), 100);
    assert.equal(pythonShare('sum at job.py:3', finished, running), 80);
    assert.equal(pythonShare('sum at Job.scala:3', running, running), 0);
  });

  it('adds up to the duration and to the core time of any run', () => {
    const metric = fc.nat(40_000);
    const task = fc.record(
      {
        durationMs: fc.nat(30_000),
        runTimeMs: metric,
        cpuTimeNs: metric.map((ms) => ms * 1e6),
        gcTimeMs: metric,
        fetchWaitTimeMs: metric,
        diskSpilledBytes: fc.nat(),
        status: fc.constantFrom('RUNNING', 'SUCCESS', 'KILLED'),
        failure: fc.constant({}),
      },
      { requiredKeys: ['durationMs'] },
    );
    const stage = fc.record({ tasks: fc.array(task, { maxLength: 8 }), gapMs: fc.nat(5000), concurrent: fc.boolean() });
    const executor = fc.record({
      cores: fc.integer({ min: 1, max: 4 }),
      addedMs: fc.nat(9000).map((ms) => START_MS + ms),
    });
    const plan = operator(
      'Sort [a#1 ASC NULLS FIRST], true, 0',
      {},
      operator('Range (0, 9, step=1)', { metrics: { 'number of output rows': 9 } }),
    );
    const spec = fc.record({
      stages: fc.array(stage, { maxLength: 6 }),
      executors: fc.array(executor, { minLength: 1, maxLength: 3 }),
      queries: fc.constantFrom([], [{ plan }]),
      tailMs: fc.nat(5000),
    });
    fc.assert(
      fc.property(spec, (one) => assertAddsUp(new Run(buildApplication(one as ApplicationSpec)))),
      { seed: 15, numRuns: 300 },
    );
  });

  it('adds up on every recorded run', async () => {
    const logs = readdirSync('test/fixtures', { recursive: true, encoding: 'utf8' }).filter((path) =>
      /^(?!driver-logs.*\.log\.gz$).*(\blog|events)\.gz$|^runs.[\w-]+.log$/.test(path),
    );
    assert.ok(logs.length > 60);
    for (const log of logs) assertAddsUp(new Run(await applicationAt(join('test/fixtures', log))));
  });

  it('shares the time of stages that overlap by the cores that each kept busy', () => {
    const stages = [
      { tasks: tasks(3, { durationMs: 8000 }) },
      { tasks: tasks(1, { durationMs: 8000 }), concurrent: true },
    ];
    assert.deepEqual(
      secondsBy(partsOf({ stages, executors: [{ cores: 4 }] }), ({ stage }) => stage?.id),
      { 0: 6, 1: 2 },
    );
  });

  it('tells start-up, the driver, planning and a commit apart', () => {
    const write = operator('Execute InsertIntoHadoopFsRelationCommand file:/out, false', {
      name: 'Execute InsertIntoHadoopFsRelationCommand',
      stageIds: [1],
    });
    const stage = (gapMs) => ({ tasks: tasks(2, { durationMs: 10_000 }), gapMs });
    const query = { plan: write, submittedMs: START_MS + 16_000, completedMs: START_MS + 37_000, jobIds: [1] };
    const gaps = partsOf({ stages: [stage(2000), stage(7000)], queries: [query], tailMs: 8000 }).filter(
      ({ gap }) => gap,
    );
    assert.deepEqual(secondsBy(gaps), { 'start-up': 2, driver: 4, planning: 3, commit: 8 });
  });

  it("counts a job's wait for its first executor, and a notebook's pause as idle", () => {
    const stages = [{ tasks: tasks(2, { durationMs: 1000 }) }];
    const parts = partsOf({
      name: 'pyspark-shell',
      stages,
      executors: [{ addedMs: START_MS + 30_000 }],
      tailMs: 60_000,
    });
    assert.deepEqual(secondsBy(parts), { executors: 30, compute: 1, idle: 60 });
  });

  it('keeps apart two equal operators of one stage, which share their expressions', () => {
    const metadata = {};
    const branch = (rows) =>
      operator(
        'Project [md5(url#1) AS hash#2]',
        { metadata },
        operator('Range (0, 9)', { metrics: { 'number of output rows': rows } }),
      );
    const parts = partsOf({
      stages: [{ tasks: tasks(2, { durationMs: 100_000, runTimeMs: 100_000, cpuTimeNs: 1e11 }) }],
      queries: [{ plan: operator('Union', {}, branch(3e6), branch(1e6)) }],
    }).filter(({ expression }) => expression);
    assert.equal(parts[0].expression, parts[1].expression);
    assert.deepEqual(
      parts.map((part) => [part.operator.id, Math.round(part.wallMs / parts[1].wallMs)]),
      [
        [1, 3],
        [3, 1],
      ],
    );
  });

  it('gives idle cores their reason', () => {
    const alone = partsOf({ stages: [{ tasks: tasks(1, { durationMs: 8000 }) }], executors: [{ cores: 4 }] });
    assert.deepEqual(secondsBy(alone), { compute: 2, 'too-few-tasks': 6 });
    const uneven = partsOf({ stages: [{ tasks: [{ durationMs: 10_000 }, { durationMs: 2000 }] }] });
    assert.deepEqual(secondsBy(uneven), { compute: 6, straggler: 4 });
  });

  it('takes what tasks timed before it estimates anything', () => {
    const timed = { durationMs: 10_000, runTimeMs: 9000, gcTimeMs: 2000, fetchWaitTimeMs: 3000, cpuTimeNs: 3e9 };
    const parts = partsOf({
      stages: [{ name: 'count at Job.scala:9', tasks: [timed, { durationMs: 10_000, failure: {} }] }],
    });
    assert.deepEqual(secondsBy(parts), {
      retries: 5,
      scheduling: 0.5,
      gc: 1,
      'shuffle-wait': 1.5,
      'off-cpu': 0.5,
      compute: 1.5,
    });
    assert.ok(parts.every(({ measured }) => measured));
  });

  it('gives what the model cannot explain to the expression whose cost has no bound', () => {
    const scan = operator('FileScan parquet [url#1,n#2]', {
      name: 'Scan parquet',
      metrics: { 'number of output rows': 1e5, 'scan time': 2000 },
    });
    const project = operator('Project [(n#2 + 1) AS next#3, regexp_extract(url#1, .*a, 1) AS tail#4]', {}, scan);
    const parts = partsOf({ stages: [{ tasks: tasks(2, { durationMs: 20_000 }) }], queries: [{ plan: project }] });
    const [first, second] = parts.toSorted((a, b) => b.wallMs - a.wallMs);
    assert.match(toText(first.expression), /^regexp_extract/);
    assert.deepEqual([Math.round(first.wallMs / 1000), first.measured], [19, false]);
    assert.deepEqual([second.operator.name, Math.round(second.wallMs), second.measured], ['Scan parquet', 1000, true]);
  });
});
