import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { eventually } from '../eventually';

export const extension = vscode.extensions.getExtension('stagelight.stagelight');
export const workspacePath = vscode.workspace.workspaceFolders[0].uri.fsPath;

export function writeFile(name: string, content: string | Uint8Array) {
  const path = join(workspacePath, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return vscode.Uri.file(path);
}

/** Copies a file or folder of the project into the workspace. */
export function copyIn(projectPath: string, name: string) {
  cpSync(join(extension.extensionPath, projectPath), join(workspacePath, name), { recursive: true });
  return vscode.Uri.file(join(workspacePath, name));
}

export const openTabs = () => vscode.window.tabGroups.all.flatMap((group) => group.tabs);

/** Closes every tab, and with them every application, then empties the workspace. */
export async function resetWorkspace() {
  while (openTabs().some((tab) => tab.isDirty)) {
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
  }
  await vscode.commands.executeCommand('workbench.action.closeAllEditors');
  await eventually(() => {
    const onLogs = vscode.languages
      .getDiagnostics()
      .filter(([uri, all]) => uri.scheme === 'stagelight' && all.length > 0);
    assert.deepEqual([openTabs().length, onLogs.length], [0, 0]);
  });
  for (const name of readdirSync(workspacePath)) rmSync(join(workspacePath, name), { recursive: true, force: true });
}
