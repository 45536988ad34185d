import { dirname, resolve } from 'node:path';
import { openAccess } from '@/controller/api/auth/tokens';
import type { Context } from '@/controller/api/service/context';
import { systemClock } from '@/controller/base/clock';
import { type Log, silentLog } from '@/controller/base/log';
import type { RuntimeChoice } from '@/controller/start/choices';
import { openLocal } from '@/controller/start/local';
import { kindOf } from '@/controller/workflow-tests/play/subject';
import { HeadwayError } from '@/lib/model/errors';
import { stringifyJson } from '@/lib/model/json-text';
import { SECRET } from '@/lib/model/kinds';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import { localConfig } from '../config';
import { type Input, readInputs, sourcesOf } from '../input';
import { beginAgain, beginNew } from './begin';
import { Children } from './children';
import { type Display, liveTree, plainLines } from './displays';
import { givenFolder, KeptFolders, type RunFolder, temporaryFolder } from './folders';
import { RunReport } from './report';
import { identityOf, subjectOf, withEntrypoint } from './subject';
import { INTERRUPTED, supervise } from './supervise';

const log: Log = { ...silentLog, error: (fields, message) => console.error(`headway: ${message}`, fields) };

const HOW_TO_RESUME = 'To go on from here, mend the files and run the same command with --resume.';
const HOW_TO_KEEP = 'This run is not kept. One that is run with --data-dir can be continued with --resume.';

interface RunFlags {
  readonly parameter?: string[];
  readonly namespace: string;
  readonly runtime: RuntimeChoice;
  readonly config?: string;
  readonly dataDir?: string;
  readonly resume?: boolean;
  readonly entrypoint?: string;
  readonly logs?: boolean;
  readonly approve?: boolean;
  readonly output: 'text' | 'json';
}

export async function runCommand(files: readonly string[], flags: RunFlags): Promise<void> {
  const read = await readInputs(files);
  const inputs = flags.entrypoint ? withEntrypoint(read, flags.entrypoint) : read;
  const folder = await folderFor(inputs, flags);
  let code: number | undefined;
  try {
    code = await runIn(folder, inputs, flags);
    process.exitCode = code;
  } finally {
    await folder.close(code === undefined ? undefined : code === 0 ? 'succeeded' : 'failed');
    process.stdin.destroy();
  }
}

async function folderFor(inputs: readonly Input[], { dataDir, resume, namespace }: RunFlags): Promise<RunFolder> {
  if (dataDir) return givenFolder(dataDir);
  const subject = subjectOf(inputs);
  // Secrets are written to a place that lasts only if the user names it.
  const holdsSecret = inputs.flatMap(sourcesOf).some((source) => kindOf(source) === SECRET.kind);
  const kept =
    subject && !holdsSecret
      ? new KeptFolders([dirname(resolve(subject.file)), identityOf(subject, namespace)])
      : undefined;
  const folder = await (resume ? kept?.takeLast() : kept?.create());
  if (folder || !resume || !subject) return folder ?? temporaryFolder();
  throw new HeadwayError(
    'NotFound',
    holdsSecret
      ? 'a run whose files hold a Secret is kept only with --data-dir, so give that to the run and to --resume'
      : 'no failed run of this workflow is kept; run it without --resume, or give the --data-dir that it ran in',
  );
}

async function runIn(folder: RunFolder, inputs: readonly Input[], flags: RunFlags): Promise<number> {
  const config = await localConfig(flags.config);
  const setup = { mode: 'local', config, clock: systemClock, log } as const;
  const backend = await openLocal({ ...setup, dataDir: folder.path, runtime: flags.runtime });
  // With JSON on standard output, what is meant for a person goes to standard error.
  const stream = flags.output === 'json' ? process.stderr : process.stdout;
  try {
    const caller = { name: process.env.USER || 'local', groups: [], source: 'open' } as const;
    const context: Context = { ...setup, ...backend.ports, access: openAccess, caller };
    const first = await (flags.resume ? beginAgain(context, inputs, flags, stream) : beginNew(context, inputs, flags));
    const children = new Children(context.store.runs, stream, flags.approve === true);
    const [{ run, interrupted }] = await Promise.all([
      hasEnded(first.status.phase)
        ? { run: first, interrupted: false }
        : supervise(context.store.runs, first, displayFor(stream, first), flags.approve === true),
      backend.start(),
    ]);
    await children.finish(interrupted);
    await new RunReport(run, context.logs, stream).print({ allLogs: flags.logs === true });
    if (run.status.phase !== 'Succeeded' && run.nodes.size > 0) {
      stream.write(`${folder.lasts ? HOW_TO_RESUME : HOW_TO_KEEP}\n`);
    }
    if (flags.output === 'json') console.log(stringifyJson(toArgoWorkflow(run), { indent: 2 }));
    if (interrupted) return INTERRUPTED;
    return run.status.phase === 'Succeeded' ? 0 : 1;
  } finally {
    await backend.close();
  }
}

function displayFor(stream: NodeJS.WriteStream, run: Run): Display {
  return stream.isTTY && process.env.TERM !== 'dumb' ? liveTree(stream, run) : plainLines(stream);
}
