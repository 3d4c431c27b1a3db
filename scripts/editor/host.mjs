import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { format } from 'node:util';
import { build } from 'esbuild';
import { launchBrowser } from './browser.mjs';
import { downloadDesktop } from './choose.mjs';
import { startCodeServer } from './code-server.mjs';

const TIMEOUT_MS = 20 * 60_000;
const WORKBENCH_CHATTER = /builtin extensions|connection token|^Creating a socket|^\[(reconnection|Service Worker)/;

async function runInCodeServer(launcher, workspace, paths) {
  // As on the desktop. In a browser, unsaved text is saved after a second.
  const server = await startCodeServer(launcher, { settings: { 'files.autoSave': 'off' } });
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    let reportExit;
    const exit = new Promise((done) => (reportExit = done));
    await page.exposeFunction('codeAutomationExit', reportExit);
    await page.exposeFunction('codeAutomationLog', (_, parts) => {
      const text = format(...parts);
      if (!WORKBENCH_CHATTER.test(text)) console.log(text);
    });
    await page.goto(server.urlOf(workspace, paths), { timeout: 120_000 });
    return (await Promise.race([exit, sleep(TIMEOUT_MS, 'timeout', { ref: false })])) === 0;
  } finally {
    await browser.close();
    server.stop();
  }
}

async function runInDesktop(workspace, paths) {
  const { runTests } = await import('@vscode/test-electron');
  const launchArgs = [workspace, '--disable-extensions', `--user-data-dir=${workspace}-profile`];
  return (await runTests({ ...paths, launchArgs, vscodeExecutablePath: await downloadDesktop() })) === 0;
}

/**
 * Calls the `run` that `entry` exports inside an extension host, in an empty workspace, and says whether it succeeded.
 * `companions` are built beside it. Without a code-server `launcher`, desktop VS Code is used.
 */
export async function runInExtensionHost(launcher, entry, companions = []) {
  const outdir = resolve('out', 'host');
  rmSync(outdir, { recursive: true, force: true });
  const entryPoints = [{ in: entry, out: 'index' }, ...companions];
  await build({ entryPoints, outdir, bundle: true, platform: 'node', packages: 'external', sourcemap: 'inline' });

  const paths = { extensionDevelopmentPath: resolve('.'), extensionTestsPath: join(outdir, 'index.js') };
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'stagelight-host-')));
  const workspace = mkdtempSync(join(scratch, 'workspace-'));
  try {
    return await (launcher ? runInCodeServer(launcher, workspace, paths) : runInDesktop(workspace, paths));
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}
