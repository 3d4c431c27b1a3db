import { version } from '../../package.json';
import { InputError } from '../model/loading';
import { parseCommandLine, type CommandLine } from './arguments';
import { helpText } from './help';
import type { Outcome } from './outcome';
import { print, printProblem } from './terminal';

/** From src/bytecode.ts. */
declare const saveBytecode: () => void;

const EXIT = { done: 0, limitReached: 1, failed: 2 };

/** Each command is imported when it runs, so that none waits for another's modules to start. */
async function execute(line: CommandLine): Promise<Outcome> {
  switch (line.command) {
    case 'help':
      return { output: helpText(line.topic) };
    case 'version':
      return { output: `${version}\n` };
    case 'analyze':
      return (await import('./analyze-command')).analyzeCommand(line);
    case 'profile':
      return (await import('./profile-command')).profileCommand(line);
    case 'export':
      return (await import('./export-command')).exportCommand(line);
    case 'compare':
      return (await import('./compare-command')).compareCommand(line);
    case 'runs':
      return (await import('./runs-command')).runsCommand(line);
    case 'lint':
      return (await import('./lint-command')).lintCommand(line);
    case 'mcp':
      return (await import('./mcp-command')).mcpCommand(line);
  }
}

function describeFailure(error: unknown): string {
  if (error instanceof InputError) return error.message;
  if (!(error instanceof Error)) return String(error);
  if (process.env.STAGELIGHT_DEBUG) return error.stack ?? error.message;
  // The system's own errors, such as a full disk, name their cause.
  if ('syscall' in error) return error.message;
  return `Unexpected failure: ${error.message}. Set STAGELIGHT_DEBUG=1 for details.`;
}

async function main(): Promise<number> {
  try {
    const { output, warnings = [], limitReached } = await execute(parseCommandLine(process.argv.slice(2)));
    await print(output);
    for (const warning of warnings) await printProblem(warning);
    if (!limitReached) return EXIT.done;
    await printProblem(limitReached);
    return EXIT.limitReached;
  } catch (error) {
    await printProblem(describeFailure(error));
    return EXIT.failed;
  }
}

void main().then((status) => {
  if (status !== EXIT.failed) process.once('exit', saveBytecode);
  // All output is flushed by now, and an idle connection to a server must not keep the process alive.
  process.exit(status);
});
