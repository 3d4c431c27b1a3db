// A process of its own for each open application, listing of a store, or reader of many runs. They share one bundle,
// since they need nearly the same code. Its one argument is the temporary directory made for it.
import { rmSync } from 'node:fs';
import type { Background, Errand, RunQuestion } from '../agent/questions';
import type { ListedLog, LogListing } from '../log/list-logs';
import type { Progress } from '../model/loading';
import { connect } from '../protocol/rpc';
import type { ReaderMethods } from '../protocol/runs';
import type { ApplicationMethods, LoadRequest, ParamsOf, WorkerEvents } from '../protocol/worker';
import { maskText } from '../report/masking/free-text';
import { maskError } from '../report/masking/mask-error';
import { Session } from '../session/session';
import { accessOf, type EditorAccess } from '../store/editor-access';
import { storeFor } from '../store/store-for';

/** From src/bytecode.ts. */
declare const saveBytecode: () => void;

const PROGRESS_INTERVAL_MS = 100;
/** By then a tab has had its first pages. */
const WARM_AFTER_MS = 1000;
const QUESTIONS = Object.keys({
  summary: true,
  refresh: true,
  configure: true,
  tree: true,
  view: true,
  report: true,
  comparable: true,
  writeCsv: true,
  matchSource: true,
  scriptCandidates: true,
  locateInSource: true,
  profileLines: true,
  patches: true,
  agentAnswer: true,
} satisfies Record<keyof ApplicationMethods, true>) as (keyof ApplicationMethods)[];

type Answers = {
  [Name in keyof ApplicationMethods]: (
    ...params: Parameters<ApplicationMethods[Name]>
  ) => ReturnType<ApplicationMethods[Name]> | Promise<ReturnType<ApplicationMethods[Name]>>;
};

let session: (Answers & Pick<Session, 'catchUp'>) | undefined;
let lastProgress = { phase: '', sentMs: 0 };

function onProgress(progress: Progress): void {
  // A new phase always goes out, since nothing more may be said until it ends.
  if (progress.phase === lastProgress.phase && Date.now() - lastProgress.sentMs < PROGRESS_INTERVAL_MS) return;
  lastProgress = { phase: progress.phase, sentMs: Date.now() };
  void host.onProgress.asEvent(progress);
}

async function load(request: LoadRequest): Promise<void> {
  const opened = await Session.open(request, { onProgress, editor: host }).catch(rethrowMasked);
  const agentAnswer: Answers['agentAnswer'] = async ({ question, background }) =>
    (await import('../agent/answers')).answerAbout(opened, question as RunQuestion, background as Background);
  session = Object.assign(opened, { agentAnswer });
  onProgress({ phase: 'analysing', message: 'Looking for causes', fraction: 1 });
}

async function listLogsAt({ location: address, limit }: ParamsOf<'listLogs'>): Promise<LogListing> {
  const { store, location } = await storeFor(address, { editor: host });
  const listing = await (await import('../log/list-logs')).listLogs(store, location, limit);
  const masked = (log: ListedLog): ListedLog => ({ ...log, name: log.name && maskText(log.name) });
  return { ...listing, logs: listing.logs.map(masked) };
}

async function answer(question: keyof ApplicationMethods, params: never): Promise<unknown> {
  if (!session) throw new Error('The application is still being read.');
  try {
    return await session[question](params);
  } finally {
    // A question that failed may have fetched something too, or found that the server is gone.
    if (session.catchUp()) void host.onChanged.asEvent();
    if (question === 'summary') setTimeout(saveBytecode, WARM_AFTER_MS);
  }
}

async function errand(given: Errand): Promise<unknown> {
  const { runErrand } = await import('../agent/answers/errands');
  return runErrand(given, { onProgress, editor: accessOf(host) }).catch(rethrowMasked);
}

function aboutRuns(name: keyof ReaderMethods): (request: never) => Promise<unknown> {
  return async (request) =>
    (await import('./runs'))[name](request, { onProgress, editor: accessOf(host) }).catch(rethrowMasked);
}

function rethrowMasked(error: Error): never {
  throw maskError(error);
}

const answers = QUESTIONS.map((name) => [name, (params: never) => answer(name, params).catch(rethrowMasked)] as const);
const host = connect<WorkerEvents & EditorAccess>(
  {
    load,
    errand,
    listLogs: (params: ParamsOf<'listLogs'>) => listLogsAt(params).catch(rethrowMasked),
    summarize: (request: never) =>
      aboutRuns('summarize')(request).finally(() => setTimeout(saveBytecode, WARM_AFTER_MS)),
    list: aboutRuns('list'),
    findUsual: aboutRuns('findUsual'),
    ...Object.fromEntries(answers),
  },
  {
    post: (packet) => process.connected && process.send?.(packet),
    on: (receive) => process.on('message', receive),
  },
);

// Whoever started us went away without stopping us.
process.on('disconnect', () => {
  rmSync(process.argv[2], { recursive: true, force: true });
  process.exit();
});
