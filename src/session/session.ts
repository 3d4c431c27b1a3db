import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { CONFIGURABLE } from '../analysis/engine/configurable';
import { inOwnLanguages, languageOfRun } from '../analysis/engine/languages';
import type { ScriptCandidate } from '../code/match/script-candidates';
import { rateOf } from '../analysis/facts/usage';
import type { Application } from '../model/application';
import type { Diagnosis, SourceLocation } from '../model/finding';
import type { ApplicationHandle, LoadOptions } from '../model/loading';
import type { Patch } from '../model/patch';
import type { LineProfile, Profile } from '../model/profile';
import { remembering } from '../model/remembering';
import type { Settings } from '../model/settings';
import type { ComparableRun } from '../protocol/compare';
import type { MatchRequest, ScriptStatus } from '../protocol/source';
import type { TreePage, TreeRequest } from '../protocol/tree';
import type { SourceTarget } from '../protocol/webview';
import type { LoadRequest, Summary } from '../protocol/worker';
import { exportApplication, type ExportedApplication } from '../report/export';
import { showsSecret } from '../report/masking/code-secrets';
import { maskApplication, type MaskedApplication } from '../report/masking/mask-application';
import { comparableRun } from '../report/masking/mask-comparison';
import { maskDiagnosis, maskResult, withoutMaskedFixes } from '../report/masking/mask-results';
import { buildProfile } from '../report/profile/build';
import { renderProfile, type ProfileFormat } from '../report/profile/render';
import { lineKey } from '../report/profile/lines';
import { renderReport, type ReportFormat } from '../report/render';
import type { ReportInput } from '../report/report-input';
import type { TextOptions } from '../report/text-page';
import { treePage } from '../report/tree';
import type { ViewContext } from '../report/views';
import { describeUnknownNames } from '../settings/unknown-names';
import type { OpenStores } from '../store/store-for';
import type { StoreOptions } from '../store/remote/open';
import { Analysis } from './analysis';
import type { Diff } from './diff';

export interface ReportRequest extends Omit<ReportInput, 'application' | 'diagnosis' | 'settings' | 'patches'> {
  format: ReportFormat;
  text?: TextOptions;
}

export interface ProfileRequest extends Pick<ReportRequest, 'baseFolder' | 'suggestSource' | 'text'> {
  format: ProfileFormat;
}

/**
 * One open run, and every question that can be asked of it. Rules and source matching read the run as it is. Views and
 * reports are given only `application` and `diagnosis`, which are masked, so they cannot show, sort by or cut a secret.
 *
 * The server's client, the pages and the Python parser are each imported on first use.
 */
export class Session {
  private readonly analysis: Analysis;
  private readonly maskedOf = remembering(maskApplication);
  private readonly profiles = new WeakMap<Diagnosis, Profile>();
  private readonly maskedDiagnoses = new WeakMap<Diagnosis, Diagnosis>();

  constructor(handle: ApplicationHandle, settings: Settings) {
    this.analysis = new Analysis(handle, settings);
  }

  static async open(
    { location, choice, driverLog, connection, settings }: LoadRequest,
    options: LoadOptions & StoreOptions & { stores?: OpenStores } = {},
  ): Promise<Session> {
    const openEvents = async (): Promise<ApplicationHandle> =>
      connection
        ? (await import('../history/open-remote')).openRemote(location, { ...options, choice, connection })
        : (await import('../replay/open-log')).openLogAt(location, { ...options, choice });
    if (driverLog === undefined) return new Session(await openEvents(), settings);
    const { openWithDriverLog } = await import('../replay/driver-log');
    return new Session(await openWithDriverLog(openEvents, { location, driverLog }, options), settings);
  }

  get application(): Application {
    return this.masked.application;
  }

  get diagnosis(): Diagnosis {
    const { diagnosis } = this.analysis;
    const masked =
      this.maskedDiagnoses.get(diagnosis) ??
      maskDiagnosis(inOwnLanguages(diagnosis, languageOfRun(this.analysis.diagnosed)), this.masked.secrets);
    this.maskedDiagnoses.set(diagnosis, masked);
    return masked;
  }

  /** A server's JSON routes give tasks only when asked. A stage that it refuses stays unloaded, and reports say so. */
  async loadEveryTask(): Promise<void> {
    const { handle } = this.analysis;
    const unloaded = handle.application.stages.filter((stage) => !stage.tasksLoaded);
    await Promise.allSettled(unloaded.map(async (stage) => handle.loadTasks?.(stage)));
    this.catchUp();
  }

  async refresh(): Promise<{ changed: boolean; live: boolean }> {
    await this.analysis.handle.refresh();
    return { changed: this.catchUp(), live: this.analysis.handle.live };
  }

  /** Says whether a question has fetched more of the run since, and takes that into later answers. */
  catchUp(): boolean {
    return this.analysis.catchUp();
  }

  configure(settings: Settings): void {
    this.analysis.configure(settings);
  }

  /** Stops reading. Questions are still answered, from what was read. */
  close(): Promise<void> {
    return this.analysis.handle.close();
  }

  summary(): Summary {
    const { id, attemptId, name, sparkVersion, startMs, endMs, complete, alive } = this.application;
    const { spark } = this.application.environment;
    return {
      id,
      attemptId,
      name,
      sparkVersion,
      startMs,
      durationMs: endMs - startMs,
      complete,
      alive,
      partLocation: this.analysis.handle.partLocation ?? null,
      eventLogDir: spark['spark.eventLog.dir'] ?? null,
      live: this.analysis.handle.live,
      diagnosis: this.diagnosis,
      settingWarnings: describeUnknownNames(this.analysis.settings, { rules: CONFIGURABLE }),
    };
  }

  report({ format, text, ...paths }: ReportRequest): string {
    const { application, diagnosis } = this;
    const { script, settings } = this.analysis;
    const patches = new Map<string, Patch>();
    for (const { id } of diagnosis.findings) {
      const best = this.patches({ findingId: id }).at(0);
      const patch = best && format === 'sarif' ? script?.withoutCells(best) : best;
      if (patch && this.keepsSecrets(patch)) patches.set(id, patch);
    }
    return renderReport(format, { application, diagnosis, settings, patches, ...paths }, text);
  }

  profileReport({ format, text, ...paths }: ProfileRequest): string {
    return renderProfile(format, { application: this.application, profile: this.profile(), ...paths }, text);
  }

  export(): ExportedApplication {
    return exportApplication(this.application);
  }

  comparable(): ComparableRun {
    return comparableRun(this.analysis.handle.application, this.analysis.diagnosis, this.profile(), this.masked);
  }

  tree(request: TreeRequest): TreePage {
    return treePage(this.application, this.diagnosis, request);
  }

  async view(request: unknown): Promise<unknown> {
    const { answerView } = await import('../report/views');
    return answerView(request, this.viewContext());
  }

  async writeCsv({ request, path }: { request: unknown; path: string }): Promise<void> {
    const { csvLines } = await import('../report/views');
    await pipeline(csvLines(request, this.viewContext()), createWriteStream(path));
  }

  /** Where the time went, with lines once a script is known. */
  profile(): Profile {
    // A diagnosis is made anew whenever the run or its script changes.
    const { diagnosis, script, diagnosed } = this.analysis;
    const known = this.profiles.get(diagnosis);
    if (known) return known;
    const { application, secrets } = this.maskedOf(diagnosed);
    const sourceOf = remembering((source: SourceLocation) => maskResult(source, secrets));
    const map = script?.map;
    const profile = buildProfile(
      this.analysis.ledger,
      application,
      map &&
        ((part) => map.ofPart(part).map((share) => ({ ...share, source: share.source && sourceOf(share.source) }))),
    );
    profile.rate = rateOf(diagnosed, this.analysis.settings.prices);
    this.profiles.set(diagnosis, profile);
    return profile;
  }

  /** Without a script, no time is accounted for to answer this. */
  profileLines(): LineProfile {
    const { startMs, endMs } = this.application;
    const { lines = [], rate } = this.analysis.script?.map ? this.profile() : {};
    return { durationMs: Math.max(0, endMs - startMs), lines, rate };
  }

  /** Places the findings, and keeps them placed as the run grows. */
  async matchSource(request: MatchRequest): Promise<ScriptStatus> {
    const [{ ApplicationScript }, { identityOf }] = await Promise.all([
      import('./script'),
      import('../code/match/choices'),
    ]);
    const script = (this.analysis.script ??= new ApplicationScript(this.analysis));
    // The editor stores a choice under the run's masked names.
    const [real, identity] = [identityOf(this.analysis.handle.application), identityOf(this.application)];
    const choices = request.choices?.map((choice) => ({
      ...choice,
      run: choice.run === identity.run ? real.run : choice.run,
      job: choice.job === identity.job ? real.job : choice.job,
      folder: choice.folder === identity.folder ? real.folder : choice.folder,
    }));
    const { nearMiss, notices, ...status } = await script.match({ ...request, choices });
    return {
      ...status,
      identity,
      notices: maskResult(notices, this.masked.secrets),
      nearMiss: nearMiss && { ...nearMiss, objection: maskResult(nearMiss.objection, this.masked.secrets) },
    };
  }

  async scriptCandidates(request: MatchRequest): Promise<ScriptCandidate[]> {
    const { candidatesOf } = await import('./script');
    const candidates = await candidatesOf(this.analysis.handle.application, request);
    return candidates.map((candidate) => ({ ...candidate, why: maskResult(candidate.why, this.masked.secrets) }));
  }

  locateInSource(target: SourceTarget): SourceLocation | null {
    if (target.kind === 'line')
      return this.profileLines().lines.find(({ source }) => lineKey(source) === target.key)?.source ?? null;
    return maskResult(this.analysis.script?.locate(target) ?? null, this.masked.secrets);
  }

  /** Best first. Edits are code, which a mask would break, so a patch that would need one is not offered. */
  patches({ findingId }: { findingId: string }): Patch[] {
    const { diagnosis, script } = this.analysis;
    const { secrets } = this.masked;
    const finding = diagnosis.findings.find(({ id }) => id === findingId);
    const patches = (finding && script?.patches(withoutMaskedFixes(finding, secrets))) ?? [];
    return patches
      .filter((patch) => this.keepsSecrets(patch))
      .map(({ edits, ...words }) => ({ ...maskResult(words, secrets), edits }));
  }

  /** The best patch of each finding, or of one, as a diff to apply in `baseFolder`. */
  async diff({ baseFolder, findingId }: { baseFolder: string; findingId?: string }): Promise<Diff> {
    const { diffOf } = await import('./diff');
    const ids = findingId === undefined ? this.diagnosis.findings.map(({ id }) => id) : [findingId];
    const patches = ids.flatMap((id) => this.patches({ findingId: id }).slice(0, 1));
    return diffOf(patches, baseFolder, this.masked.secrets);
  }

  private keepsSecrets({ edits }: Patch): boolean {
    return !edits.some(({ text }) => showsSecret(text, this.masked.secrets));
  }

  private get masked(): MaskedApplication {
    return this.maskedOf(this.analysis.handle.application);
  }

  private viewContext(): ViewContext {
    const { handle, settings } = this.analysis;
    const shown = (): Application => this.application;
    return {
      handle: {
        get application() {
          return shown();
        },
        loadTasks: async ({ stageId, attemptId }) => {
          const stage = handle.application.stages.find((own) => own.stageId === stageId && own.attemptId === attemptId);
          if (stage) await handle.loadTasks?.(stage);
        },
      },
      diagnosis: this.diagnosis,
      settings,
      profile: () => this.profile(),
    };
  }
}
