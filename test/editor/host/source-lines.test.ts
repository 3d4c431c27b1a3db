import assert from 'node:assert/strict';
import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { eventually } from '../eventually';
import { copyIn, extension, openTabs, resetWorkspace, writeFile } from './workspace';

const run = vscode.commands.executeCommand;
const scriptOf = (job: string) =>
  readFileSync(join(extension.extensionPath, 'test/fixtures/runs', job, 'job.py'), 'utf8');
const ruleOf = (diagnostic: vscode.Diagnostic) => (diagnostic.code as { value: string }).value;

/** Deep enough that no script counts as being beside it. */
const openLog = (job: string) =>
  run('stagelight.openEventLog', copyIn(`test/fixtures/runs/${job}/log`, `logs/a/b/${job}`));

function problems(rule: string) {
  return vscode.languages
    .getDiagnostics()
    .flatMap(([uri, diagnostics]) =>
      diagnostics.filter((each) => ruleOf(each) === rule).map((each) => ({ uri, ...each })),
    );
}

/** Waits until the finding is listed once, on that line counted from 1, or on its log. */
function listedAt(rule: string, file: vscode.Uri | 'log', line = 1) {
  return eventually(() => {
    const listed = problems(rule);
    const places = listed.map(({ uri, range }) => [
      uri.scheme === 'stagelight' ? 'log' : uri.toString(),
      range.start.line + 1,
    ]);
    assert.deepEqual(places, [[file.toString(), line]]);
    return listed[0];
  });
}

const argumentOf = (problem) => JSON.parse(decodeURIComponent(problem.code.target.query))[0];

async function edit(uri: vscode.Uri, range: vscode.Range, text: string) {
  const change = new vscode.WorkspaceEdit();
  change.replace(uri, range, text);
  assert.ok(await vscode.workspace.applyEdit(change));
}

describe('findings on their lines', () => {
  afterEach(resetWorkspace);

  it('goes from the log to the line, and makes the broadcast fix after a preview', async () => {
    const before = scriptOf('regional-revenue');
    const script = writeFile('etl/revenue.py', before);
    await openLog('regional-revenue');
    const problem = await listedAt('missed-broadcast', script, 18);
    assert.deepEqual(
      problem.relatedInformation.map(({ location }) => location.range.start.line + 1),
      [22, 8, 18],
    );

    await run('stagelight.goToSource', argumentOf(problem));
    const { document } = await eventually(() => {
      const editor = vscode.window.activeTextEditor;
      assert.equal(editor.document.getText(editor.selection), 'join(stores, "store_id")');
      return editor;
    });
    const lenses = await run<vscode.CodeLens[]>('vscode.executeCodeLensProvider', script);
    assert.deepEqual(
      lenses.map(({ command }) => command.command),
      ['stagelight.showFinding', 'stagelight.applyFix'],
    );
    assert.ok(problem.message.includes(lenses[0].command.title));

    const actions = await run<vscode.CodeAction[]>('vscode.executeCodeActionProvider', script, problem.range);
    const { command } = actions.find(({ title }) => /^Preview: Broadcast/.test(title));
    await run(command.command, ...command.arguments);
    const after = before.replace('.join(stores,', '.join(F.broadcast(stores),');
    const diff = await eventually(() => openTabs().find(({ input }) => input instanceof vscode.TabInputTextDiff).input);
    assert.equal(
      (await vscode.workspace.openTextDocument((diff as vscode.TabInputTextDiff).modified)).getText(),
      after,
    );
    assert.equal(document.getText(), before);

    await run('stagelight.acceptFix');
    assert.equal(document.getText(), after);
    await listedAt('missed-broadcast', script, 18);
  });

  it('previews a patch in another file than the finding’s, and makes it whole', async () => {
    const project = copyIn('test/fixtures/styles/classes', 'depot');
    await run('stagelight.openEventLog', copyIn('test/fixtures/styles/classes-4.1.2.log.gz', 'logs/a/b/depot.log.gz'));
    const problem = await listedAt('python-udf', vscode.Uri.joinPath(project, 'depot/jobs/returns.py'), 12);
    await run('stagelight.applyFix', argumentOf(problem));
    const tab = await eventually(() => {
      const diff = openTabs().find(({ input }) => input instanceof vscode.TabInputTextDiff);
      assert.equal(diff.label, 'depot/depot/core/text.py: Use built-in functions');
      return diff;
    });
    const shown = (await vscode.workspace.openTextDocument((tab.input as vscode.TabInputTextDiff).modified)).getText();
    assert.match(shown, /import functions as F\n[^]*\n\ndef district\(note\):\n {4}return F\.upper\(/);
    const document = await vscode.workspace.openTextDocument(vscode.Uri.joinPath(project, 'depot/core/text.py'));
    assert.equal(document.isDirty, false);
    await run('stagelight.acceptFix');
    assert.equal(document.getText(), shown);
    await document.save();
  });

  it('sets a value in the builder of unsaved text, and refuses a preview that has gone stale', async () => {
    const script = writeFile('job.py', scriptOf('visitor-journeys'));
    await openLog('visitor-journeys');
    const argument = argumentOf(await listedAt('spill', script, 16));
    const { document } = await vscode.window.showTextDocument(script, { viewColumn: vscode.ViewColumn.Two });

    await run('stagelight.applyFix', argument);
    await edit(script, new vscode.Range(0, 0, 0, 0), '# Nightly.\n');
    await run('stagelight.acceptFix');
    assert.equal(document.getText(), `# Nightly.\n${scriptOf('visitor-journeys')}`);

    await run('stagelight.applyFix', argument);
    await run('stagelight.acceptFix');
    assert.match(document.lineAt(9).text, /^ {4}\.config\("spark\.sql\.shuffle\.partitions", "\d{2,}"\)$/);
  });

  it('follows edits, returns to the log when its line is deleted, and goes with the log', async () => {
    const script = writeFile('job.py', scriptOf('order-export'));
    await openLog('order-export');
    await listedAt('shuffle-skew', script, 16);
    await vscode.window.showTextDocument(script, { viewColumn: vscode.ViewColumn.Two });

    await edit(script, new vscode.Range(2, 0, 2, 0), 'import os\nhalf_typed(\n');
    await listedAt('shuffle-skew', script, 18);
    await edit(script, new vscode.Range(17, 0, 18, 0), '');
    await listedAt('shuffle-skew', 'log');
    await edit(script, new vscode.Range(17, 0, 17, 0), `${scriptOf('order-export').split('\n')[15]}\n`);
    await edit(script, new vscode.Range(2, 0, 4, 0), '');
    await (await vscode.workspace.openTextDocument(script)).save();
    await listedAt('shuffle-skew', script, 16);

    await vscode.window.tabGroups.close(openTabs().filter(({ input }) => input instanceof vscode.TabInputCustom));
    await eventually(() => assert.deepEqual(problems('shuffle-skew'), []));
    assert.deepEqual(await run('vscode.executeCodeLensProvider', script), []);
  });

  it('notices a script that is reverted while it is first being looked for', async () => {
    const script = writeFile('job.py', scriptOf('order-export'));
    // They make the search outlast the revert.
    for (let copy = 0; copy < 16; copy++) writeFile(`${copy}/job.py`, scriptOf('site-reach').repeat(30));
    await vscode.window.showTextDocument(script, { viewColumn: vscode.ViewColumn.Two });
    await edit(script, new vscode.Range(15, 0, 16, 0), '');
    await openLog('order-export');
    await listedAt('shuffle-skew', 'log');
    await vscode.window.showTextDocument(script, { viewColumn: vscode.ViewColumn.Two });
    await run('workbench.action.files.revert');
    await listedAt('shuffle-skew', script, 16);
  });

  it('follows a script that is renamed or whose folder moves, and does not go to its sibling', async () => {
    const script = writeFile('visitor-journeys/job.py', scriptOf('visitor-journeys'));
    writeFile('visitor-journeys-v2/job.py', scriptOf('visitor-journeys-v2'));
    writeFile('site-reach/job.py', scriptOf('site-reach'));
    await openLog('visitor-journeys');
    await listedAt('spill', script, 16);

    const beside = (path: string) => vscode.Uri.joinPath(script, '..', path);
    await vscode.workspace.fs.rename(script, beside('journeys.py'));
    await listedAt('spill', beside('journeys.py'), 16);
    await vscode.workspace.fs.rename(beside('.'), beside('../moved'));
    await listedAt('spill', beside('../moved/journeys.py'), 16);
    await vscode.workspace.fs.delete(beside('../moved/journeys.py'));
    await listedAt('spill', 'log');
  });

  it('follows a module that the editor renames, and a package that a shell moves', async () => {
    const project = copyIn('test/fixtures/styles/chains', 'funnel');
    const at = (path: string) => vscode.Uri.joinPath(project, path);
    await run('stagelight.openEventLog', copyIn('test/fixtures/styles/chains-4.1.2.log.gz', 'logs/a/b/funnel.log.gz'));
    await listedAt('costly-expression', at('clicks/steps.py'), 34);

    const change = new vscode.WorkspaceEdit();
    change.renameFile(at('clicks/steps.py'), at('clicks/stages.py'));
    await vscode.workspace.applyEdit(change);
    await listedAt('costly-expression', at('clicks/stages.py'), 34);
    renameSync(at('clicks').fsPath, at('web').fsPath);
    await listedAt('costly-expression', at('web/stages.py'), 34);
    const { relatedInformation } = await listedAt('cache-missing', at('main.py'), 18);
    assert.equal(relatedInformation[0].location.uri.path, at('web/reports.py').path);
  });

  it('does not force the script chosen for one run on another of the same name', async () => {
    const script = writeFile('contact-cleanup/job.py', scriptOf('contact-cleanup'));
    const sibling = writeFile('contact-cleanup-v2/job.py', scriptOf('contact-cleanup-v2'));
    await openLog('contact-cleanup-v2');
    await run('stagelight.chooseScript', undefined, sibling);
    await openLog('contact-cleanup');
    await listedAt('python-udf', script, 17);
  });

  it('takes a stage and an operator to their lines', async () => {
    const script = writeFile('job.py', scriptOf('order-export'));
    await openLog('order-export');
    const { applicationKey } = argumentOf(await listedAt('shuffle-skew', script, 16));
    const targets = [
      [{ kind: 'stage', stageId: 6 }, 16],
      [{ kind: 'operator', queryId: 0, operatorId: 1 }, 24],
    ];
    for (const [target, line] of targets) {
      await run('stagelight.goToSource', { applicationKey, target });
      await eventually(() => assert.equal(vscode.window.activeTextEditor.selection.start.line + 1, line));
    }
  });

  it('has one diagnostic for a measured UDF, and gives the hint back afterwards', async () => {
    const script = writeFile('job.py', scriptOf('contact-cleanup'));
    const rules = () => vscode.languages.getDiagnostics(script).map(ruleOf);
    await vscode.window.showTextDocument(script, { preview: false });
    await eventually(() => assert.deepEqual(rules(), ['row-udf']));

    await openLog('contact-cleanup');
    await eventually(() => assert.deepEqual(rules(), ['python-udf']));
    assert.match(vscode.languages.getDiagnostics(script)[0].message, /\d+%/);
    const hovers = await run<vscode.Hover[]>('vscode.executeHoverProvider', script, new vscode.Position(9, 4));
    assert.match(
      hovers.flatMap(({ contents }) => contents.map((each) => (each as vscode.MarkdownString).value)).join(),
      /Measured/,
    );

    await vscode.window.tabGroups.close(openTabs().filter(({ input }) => input instanceof vscode.TabInputCustom));
    await eventually(() => assert.deepEqual(rules(), ['row-udf']));
  });

  it('marks a notebook’s cell, and keeps to it when a cell is added', async () => {
    const [setUp, work] = scriptOf('traffic-by-country').split(/(?=located = )/);
    const cell = (source: string) => ({ cell_type: 'code', metadata: {}, outputs: [], execution_count: null, source });
    const json = {
      cells: [cell(setUp), cell(work)],
      metadata: { language_info: { name: 'python' } },
      nbformat: 4,
      nbformat_minor: 4,
    };
    const uri = writeFile('traffic.ipynb', JSON.stringify(json));
    await openLog('traffic-by-country');
    const notebook = await vscode.workspace.openNotebookDocument(uri);
    const cellUri = notebook.cellAt(1).document.uri;
    await run('stagelight.goToSource', argumentOf(await listedAt('nested-loop-join', cellUri)));
    await eventually(() => assert.equal(vscode.window.activeNotebookEditor.selection.start, 1));

    const change = new vscode.WorkspaceEdit();
    change.set(uri, [
      vscode.NotebookEdit.insertCells(0, [
        new vscode.NotebookCellData(vscode.NotebookCellKind.Markup, '# Traffic', 'markdown'),
      ]),
    ]);
    change.insert(cellUri, new vscode.Position(0, 0), '\n');
    await vscode.workspace.applyEdit(change);
    const problem = await listedAt('nested-loop-join', cellUri, 2);
    await run('stagelight.goToSource', argumentOf(problem));
    await eventually(() => assert.equal(vscode.window.activeNotebookEditor.selection.start, 2));
    await listedAt('nested-loop-join', cellUri, 2);
  });
});
