import { constants } from 'node:os';
import { isServerUrl } from '../history/address';
import { InputError, type LoadOptions, type Progress } from '../model/loading';
import type { Settings } from '../model/settings';
import type { LoadRequest } from '../protocol/worker';
import { oneLine } from '../report/plain-text';
import { Session } from '../session/session';
import { isStoreAddress } from '../store/address';
import { withProgress } from './terminal';
import { tuneForOneLog } from './tuning';

const CHOICES_LISTED = 50;
const INTERRUPTS = ['SIGINT', 'SIGTERM'] as const;

interface Reading {
  settings: Settings;
  /** The option that picks one of several applications. */
  choiceFlag: string;
  /** A server's JSON routes give tasks only for the stages that are asked for. */
  everyTask: boolean;
  driverLog?: LoadRequest['driverLog'];
}

async function readOnce(request: LoadRequest, options: LoadOptions, everyTask: boolean): Promise<Session> {
  const session = await Session.open(request, options);
  try {
    if (everyTask) await session.loadEveryTask();
    return session;
  } finally {
    await session.close();
  }
}

/** Holds back the first interrupt until `work` has removed its download. A second one ends the process at once. */
export async function interruptibly<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const interrupt = (name: (typeof INTERRUPTS)[number]): void => controller.abort(128 + constants.signals[name]);
  for (const name of INTERRUPTS) process.once(name, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of INTERRUPTS) process.off(name, interrupt);
    if (controller.signal.aborted) process.exit(controller.signal.reason as number);
  }
}

async function readServer(
  request: LoadRequest,
  options: LoadOptions,
  download: boolean,
  everyTask: boolean,
): Promise<Session> {
  const { connectionFromEnvironment } = await import('../history/environment');
  const connection = await connectionFromEnvironment(request.location, process.env);
  if (!download) connection.route = 'json';
  try {
    return await interruptibly((signal) => readOnce({ ...request, connection }, { ...options, signal }, everyTask));
  } catch (error) {
    throw error instanceof InputError ? await withAdvice(error) : error;
  }
}

async function readPipe(request: LoadRequest, options: LoadOptions): Promise<Session> {
  const { withPipedLog } = await import('./pipe');
  return interruptibly((signal) =>
    withPipedLog({ ...options, signal }, (location) =>
      readOnce({ ...request, location }, { ...options, signal }, false),
    ),
  );
}

async function readStore(request: LoadRequest, options: LoadOptions): Promise<Session> {
  try {
    return await readOnce(request, options, false);
  } catch (error) {
    // A store's own message says how to sign in.
    throw error instanceof InputError && error.kind !== 'sign-in' ? await withAdvice(error) : error;
  }
}

export async function withAdvice(error: InputError): Promise<InputError> {
  const advice = (await import('../history/environment')).adviceFor(error.kind);
  return advice ? new InputError(error.kind, `${error.message} ${advice}`) : error;
}

function withChoices({ kind, message, choices }: InputError, choiceFlag: string): InputError {
  const lines = choices
    .slice(0, CHOICES_LISTED)
    .map(({ key, label }) => `  ${oneLine(label.startsWith(key) ? label : `${key} ${label}`)}`);
  if (choices.length > CHOICES_LISTED) lines.push(`  and ${choices.length - CHOICES_LISTED} more`);
  return new InputError(kind, [`${message} Pick one with --${choiceFlag} KEY:`, ...lines].join('\n'));
}

/** Reads a path, an address, a URL or the pipe once, as it stands now. */
export async function openSession(
  log: string,
  flags: Partial<Record<string, string>>,
  { settings, choiceFlag, everyTask, driverLog }: Reading,
): Promise<Session> {
  if (driverLog === '-') {
    const { withPipedLog } = await import('./pipe');
    const open = (path: string): Promise<Session> =>
      openSession(log, flags, { settings, choiceFlag, everyTask, driverLog: path });
    return interruptibly((signal) => withPipedLog({ signal }, open));
  }
  try {
    return await withProgress((show) => {
      const onProgress = (progress: Progress): void => {
        tuneForOneLog();
        show?.(progress);
      };
      const request = { location: log, choice: flags[choiceFlag], driverLog, settings };
      if (log === '-') return readPipe(request, { onProgress });
      if (isStoreAddress(log)) return readStore(request, { onProgress });
      return isServerUrl(log)
        ? readServer(request, { onProgress }, !('no-download' in flags), everyTask)
        : readOnce(request, { onProgress }, false);
    });
  } catch (error) {
    throw error instanceof InputError && error.choices.length > 0 ? withChoices(error, choiceFlag) : error;
  }
}
