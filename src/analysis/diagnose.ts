import type { Application } from '../model/application';
import type { CodeEnding } from '../model/ending';
import type { Diagnosis, Finding, SkippedCheck } from '../model/finding';
import type { Settings } from '../model/settings';
import { withoutContradicted, withoutOpposedFixes } from './engine/contradictions';
import { withDistinctTitles } from './engine/distinct-titles';
import { toFinding } from './engine/findings';
import { foldSymptoms, promoteCauses } from './engine/folding';
import { mergeOccurrences } from './engine/merging';
import { withCosts } from './engine/pricing';
import { rankCauses } from './engine/ranking';
import { inRule, RuleFault } from './engine/rule-faults';
import { lacksData, skippedChecks, wasReadInFull } from './engine/skipped-checks';
import { verdictOf } from './engine/verdict';
import { endingOf } from './outcome';
import type { Rule } from './rule';
import { RULES } from './rules';
import { RunContext } from './run-context';

export function diagnose(
  app: Application,
  settings: Settings,
  rules: readonly Rule[] = RULES,
  code?: CodeEnding,
): Diagnosis {
  return diagnoseIn(new RunContext(app, settings, code), rules);
}

export function diagnoseIn(context: RunContext, rules: readonly Rule[] = RULES): Diagnosis {
  const { settings } = context;
  const enabled = rules.filter(
    ({ id, restates }) => !settings.disabledRules.some((off) => off === id || off === restates),
  );
  const { findings, skipped, faults } = applyWorkingRules(enabled, context);
  const ending = context.shared(endingOf);
  const checkedInFull = faults.length === 0 && wasReadInFull(context);
  const diagnosis = {
    outcome: ending.outcome,
    checkedInFull,
    ...verdictOf(findings, ending, checkedInFull, enabled, context),
    findings,
    skippedChecks: [...skipped, ...faults.map((fault) => fault.toSkippedCheck())],
  };
  return withCosts(diagnosis, context, settings.prices);
}

interface Applied {
  findings: Finding[];
  skipped: SkippedCheck[];
}

function applyWorkingRules(rules: Rule[], context: RunContext): Applied & { faults: RuleFault[] } {
  try {
    return { ...applyRules(rules, context), faults: [] };
  } catch (error) {
    if (!(error instanceof RuleFault)) throw error;
    const applied = applyWorkingRules(
      rules.filter((rule) => rule !== error.rule),
      context,
    );
    return { ...applied, faults: [...applied.faults, error] };
  }
}

/** Detect, merge, price, fold, rank, describe: see docs/findings.md. */
function applyRules(rules: Rule[], context: RunContext): Applied {
  const relevant = rules.filter((rule) => inRule(rule, () => rule.appliesTo?.(context) ?? true));
  const candidates = relevant
    .filter((rule) => !lacksData(rule, context.app))
    .flatMap((rule) => {
      const occurrences = inRule(rule, () => rule.detect(context, context.thresholdsOf(rule)));
      return mergeOccurrences(rule, occurrences, context);
    });
  const reportable = withoutContradicted(promoteCauses(candidates).filter((candidate) => !candidate.negligible));
  const ranked = rankCauses(foldSymptoms(reportable, context), context);
  const findings = withDistinctTitles(withoutOpposedFixes(ranked.map((folded) => toFinding(folded, context))));
  return { findings, skipped: skippedChecks(relevant, context) };
}
