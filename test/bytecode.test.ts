import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_SETTINGS } from '../src/model/settings';
import { Reader } from '../src/runs/reader';
import { logOf, useFolder } from './cli/stagelight';

describe('saved bytecode', function () {
  this.timeout(60_000);
  const folder = useFolder();
  const inDist = (...names) => join(folder.path, 'dist', ...names);
  const saved = () =>
    (existsSync(inDist('bytecode')) ? readdirSync(inDist('bytecode')) : []).map((name) => inDist('bytecode', name));

  function analyze(log = logOf('supplier-spend')) {
    const { status, stdout, stderr } = spawnSync(process.execPath, [inDist('cli.js'), 'analyze', log], {
      encoding: 'utf8',
    });
    return { status, stdout, stderr };
  }

  beforeEach(() => cpSync('dist', inDist(), { recursive: true, filter: (path) => !path.includes('bytecode') }));

  it("is accepted by the next run, although the first had changed V8's flags", () => {
    const first = analyze();
    assert.deepEqual([first.status, first.stderr, saved().length], [0, '', 1]);
    const { ino } = statSync(saved()[0]);
    assert.deepEqual(analyze(), first);
    assert.deepEqual(
      saved().map((path) => statSync(path).ino),
      [ino],
    );
  });

  it('is made again when it was cut short', () => {
    const first = analyze();
    truncateSync(saved()[0], 1000);
    assert.deepEqual(analyze(), first);
    assert.ok(statSync(saved()[0]).size > 1000);
  });

  it('is not kept from a run that failed', () => {
    assert.equal(analyze('no-such-log').status, 2);
    assert.deepEqual(saved(), []);
  });

  it('is done without where it cannot be written', () => {
    writeFileSync(inDist('bytecode'), '');
    const { status, stderr } = analyze();
    assert.deepEqual([status, stderr], [0, '']);
  });

  it("is saved by the editor's reader, which then gives the same answer", async () => {
    const summaries = [];
    for (let run = 0; run < 2; run++) {
      const reader = new Reader(inDist('worker.js'), 1024, { onProgress() {}, onChanged() {} });
      try {
        await reader.peer.load({ location: logOf('supplier-spend'), settings: DEFAULT_SETTINGS });
        summaries.push(await reader.peer.summary());
        while (!saved().some((path) => path.endsWith(String(statSync(inDist('worker-main.js')).mtimeMs))))
          await sleep(100);
      } finally {
        await reader.stop();
      }
    }
    assert.deepEqual(summaries[1], summaries[0]);
    assert.equal(saved().length, 1);
  });
});
