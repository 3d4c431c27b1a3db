import { diagnoseIn } from '../analysis/diagnose';
import { RunContext } from '../analysis/run-context';
import type { Application } from '../model/application';
import { UNKNOWN_ENDING, type CodeEnding } from '../model/ending';
import type { Diagnosis } from '../model/finding';
import type { ApplicationHandle } from '../model/loading';
import type { Settings } from '../model/settings';
import { foldedLedgerOf, type FoldedPart } from '../report/profile/folding';
import { Run } from '../time/run';
import type { ApplicationScript } from './script';

/** A run as Spark wrote it, and what the rules make of it. Nothing here is masked, so none of it leaves the session. */
export class Analysis {
  /** Null until a script is looked for. */
  script: ApplicationScript | null = null;
  /** The state of the run that `diagnosis` is of. */
  diagnosed: Application;
  private current: Diagnosis | null = null;
  /** Without lines, by what the code said of the run's end. A script is matched again on every keystroke. */
  private readonly unplaced = new Map<string, Diagnosis>();
  /** The rules work out much of the ledger, so their run is kept until it has been made. */
  private ruledRun: Run | null = null;
  private parts: FoldedPart[] | null = null;

  constructor(
    readonly handle: ApplicationHandle,
    public settings: Settings,
  ) {
    this.diagnosed = handle.application;
  }

  get diagnosis(): Diagnosis {
    if (this.current) return this.current;
    this.catchUp();
    return (this.current = this.script?.place() ?? this.diagnosisGiven(UNKNOWN_ENDING));
  }

  set diagnosis(placed: Diagnosis) {
    this.current = placed;
  }

  diagnosisGiven(ending: CodeEnding): Diagnosis {
    const key = JSON.stringify(ending);
    const known = this.unplaced.get(key);
    if (known) return known;
    const context = new RunContext(this.diagnosed, this.settings, ending);
    const diagnosis = diagnoseIn(context);
    this.unplaced.set(key, diagnosis);
    if (!this.parts) this.ruledRun = context;
    return diagnosis;
  }

  /** Every millisecond of `diagnosed`. */
  get ledger(): FoldedPart[] {
    this.parts ??= foldedLedgerOf(this.ruledRun ?? new Run(this.diagnosed));
    this.ruledRun = null;
    return this.parts;
  }

  configure(settings: Settings): void {
    this.settings = settings;
    this.unplaced.clear();
    this.current = null;
  }

  /** Drops the diagnosis if the log has taken in more since, and says whether it had. */
  catchUp(): boolean {
    if (this.handle.application === this.diagnosed) return false;
    this.diagnosed = this.handle.application;
    this.ruledRun = this.parts = null;
    this.unplaced.clear();
    this.current = null;
    return true;
  }
}
