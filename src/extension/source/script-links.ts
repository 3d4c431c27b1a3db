import * as vscode from 'vscode';
import type { Finding, SourceLocation } from '../../model/finding';
import { precedentFor, type RunIdentity, type ScriptChoice } from '../../code/match/choices';
import type { Move } from '../../code/match/moves';
import type { Applications } from '../applications/applications';
import type { OpenApplication } from '../applications/open-application';
import type { CommandTarget } from '../command-target';
import { unitOf } from '../hints/python-unit';
import { reportingErrors, withoutLinks } from '../notifications';
import { readChoices, withChoice, withMovedScripts } from './choices';
import { DiskWatcher } from './disk-watcher';
import { isSource } from './documents';
import { ScriptLink } from './script-link';

const CHOICES_KEY = 'stagelight.scriptChoices';
/** A checkout or a formatter changes many files at once. */
const SETTLE_MS = 300;
/** A script that was not found is looked for again when the run is this many times as long. */
const GROWTH = 1.5;

/** A finding where it now stands in the code. */
export interface Mark {
  application: OpenApplication;
  finding: Finding;
  source: SourceLocation;
  location: vscode.Location;
  related: vscode.DiagnosticRelatedInformation[];
  /** For the commands that take a finding. */
  argument: CommandTarget;
}

/** Finds the script of each open application, and matches it again when its files change. */
export class ScriptLinks implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  /** Marks appeared, moved or went. */
  readonly onDidChange = this.changed.event;
  private readonly links = new Map<OpenApplication, { link: ScriptLink; findingCount: number; searchedAtMs: number }>();
  private readonly stale = new Map<ScriptLink, { search: boolean }>();
  private readonly listeners: vscode.Disposable;
  private watcher: DiskWatcher | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly workspaceState: vscode.Memento,
    applications: Applications,
  ) {
    const { workspace } = vscode;
    this.listeners = vscode.Disposable.from(
      applications.onDidChange((application) => this.applicationChanged(application)),
      applications.onDidReplace((application) => this.unlink(application)),
      applications.onDidClose((application) => this.unlink(application)),
      workspace.onDidChangeTextDocument((event) => this.edited(event)),
      workspace.onDidSaveTextDocument(({ uri }) => this.fileChanged(uri)),
      workspace.onDidSaveNotebookDocument(({ uri }) => this.fileChanged(uri)),
      workspace.onDidCloseTextDocument((document) => document.uri.scheme === 'file' && this.fileChanged(document.uri)),
      workspace.onDidChangeNotebookDocument(
        (event) => event.contentChanges.length > 0 && this.fileChanged(event.notebook.uri),
      ),
      workspace.onDidOpenNotebookDocument(({ uri }) => this.fileChanged(uri)),
      workspace.onDidRenameFiles((event) => void this.renamed(event)),
      workspace.onDidChangeWorkspaceFolders(() => this.all.forEach((link) => this.matchSoon(link, true))),
      this.changed,
    );
  }

  get all(): ScriptLink[] {
    return [...this.links.values()].map(({ link }) => link);
  }

  get marks(): Mark[] {
    return this.all.flatMap(({ application }) =>
      (application.summary?.diagnosis.findings ?? []).flatMap((finding) => this.markOf(application, finding) ?? []),
    );
  }

  linkOf(application: OpenApplication): ScriptLink | undefined {
    return this.links.get(application)?.link;
  }

  markOf(application: OpenApplication, finding: Finding): Mark | undefined {
    const link = this.linkOf(application);
    const { source } = finding;
    const location = source && link?.locate(source);
    if (!source || !link || !location) return undefined;
    const related = source.related.flatMap((range) => {
      const place = link.locate(range);
      return place ? [new vscode.DiagnosticRelatedInformation(place, range.message)] : [];
    });
    const argument: CommandTarget = {
      applicationKey: application.key,
      target: { kind: 'finding', findingId: finding.id },
    };
    return { application, finding, source, location, related, argument };
  }

  async match(link: ScriptLink, search: boolean): Promise<void> {
    const { files, equalFits, identity, moves } = await link.match(search);
    this.watcher?.include(files);
    await this.moveChoices(moves);
    this.changed.fire();
    const hasFindings = (link.application.summary?.diagnosis.findings.length ?? 0) > 0;
    const precedent = precedentFor(identity, this.choices());
    const wasAsked = precedent?.madeFor === 'this run' || precedent?.script === null;
    if (equalFits.length > 0 && hasFindings && !wasAsked) void this.askOnce(link, identity);
  }

  async choose(link: ScriptLink, path: string | null): Promise<void> {
    const { identity } = link.status ?? (await link.match(true));
    await this.remember({ ...identity, script: path });
    await this.match(link, true);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.watcher?.dispose();
    this.listeners.dispose();
  }

  private choices(): ScriptChoice[] {
    return readChoices(this.workspaceState.get(CHOICES_KEY));
  }

  private remember(choice: ScriptChoice): Thenable<void> {
    const { workspaceState } = this;
    return workspaceState.update(CHOICES_KEY, withChoice(workspaceState.get(CHOICES_KEY), choice));
  }

  private async moveChoices(moves: Move[]): Promise<void> {
    const stored = withMovedScripts(this.workspaceState.get(CHOICES_KEY), moves);
    if (stored) await this.workspaceState.update(CHOICES_KEY, stored);
  }

  /** A chosen script stays chosen under its new name, whether or not its run is open. */
  private async renamed({ files }: vscode.FileRenameEvent): Promise<void> {
    const moves = files.map(({ oldUri, newUri }) => ({ from: oldUri.fsPath, to: newUri.fsPath }));
    for (const link of this.all) link.renamed.push(...moves);
    for (const { oldUri } of files) this.fileChanged(oldUri);
    await this.moveChoices(moves);
  }

  /** In a notification, since a list would take the keyboard from somebody who is reading the findings. */
  private async askOnce({ application, status }: ScriptLink, identity: RunIdentity): Promise<void> {
    await this.remember({ ...identity, script: null });
    const question = `${status?.equalFits.length} scripts fit ${application.name} equally. Choose the one that ran, to see findings on its lines.`;
    if (await vscode.window.showInformationMessage(withoutLinks(question), 'Choose Script')) {
      await vscode.commands.executeCommand('stagelight.chooseScript', { applicationKey: application.key });
    }
  }

  private applicationChanged(application: OpenApplication): void {
    const { summary } = application;
    if (!summary) return this.unlink(application);
    const known = this.links.get(application);
    const link = known?.link ?? new ScriptLink(application, () => this.choices());
    const findingCount = summary.diagnosis.findings.length;
    // A growing log may only now hold the clues to its script.
    const hasNews = !known || findingCount > known.findingCount || summary.durationMs > GROWTH * known.searchedAtMs;
    this.links.set(application, {
      link,
      findingCount,
      searchedAtMs: hasNews ? summary.durationMs : known.searchedAtMs,
    });
    this.watcher ??= new DiskWatcher({
      changed: (uri) => this.fileChanged(uri),
      created: (uri, isCode) => this.created(uri, isCode),
    });
    if (hasNews && !link.status?.files.length) void reportingErrors(() => this.match(link, true));
    this.changed.fire();
  }

  private unlink(application: OpenApplication): void {
    const link = this.linkOf(application);
    if (!link) return;
    this.links.delete(application);
    this.stale.delete(link);
    if (this.links.size === 0) {
      this.watcher?.dispose();
      this.watcher = undefined;
    }
    this.changed.fire();
  }

  /** A folder that is moved in is reported alone, without the scripts in it. */
  private created(uri: vscode.Uri, isCode: boolean): void {
    this.matchAgainWhere((link) => {
      const isLooking =
        link.status?.isSure === false && (isCode || (link.everUsed.size > 0 && link.status.files.length === 0));
      return isLooking || link.dependsOn(uri);
    });
  }

  private edited(event: vscode.TextDocumentChangeEvent): void {
    const file = isSource(event.document) && event.contentChanges.length > 0 ? unitOf(event.document)?.uri : undefined;
    if (!file) return;
    if (this.all.filter((link) => link.noteEdit(file, event)).length > 0) this.changed.fire();
    // An undo or a reload from disk can bring back the text that a mark was lost with.
    if (event.reason !== undefined || !event.document.isDirty) this.fileChanged(file);
  }

  private fileChanged(uri: vscode.Uri): void {
    this.matchAgainWhere((link) => link.dependsOn(uri));
  }

  /** A match that is under way may have read the old text, and only its end says which files matter. */
  private matchAgainWhere(isAffected: (link: ScriptLink) => boolean): void {
    for (const link of this.all) {
      void link.settled().then(() => {
        if (this.linkOf(link.application) === link && isAffected(link)) this.matchSoon(link, false);
      });
    }
  }

  private matchSoon(link: ScriptLink, search: boolean): void {
    this.stale.set(link, { search: search || (this.stale.get(link)?.search ?? false) });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      for (const [each, options] of this.stale) void reportingErrors(() => this.match(each, options.search));
      this.stale.clear();
    }, SETTLE_MS);
  }
}
