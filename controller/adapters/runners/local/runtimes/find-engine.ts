import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '@/lib/model/json';
import { mountOption } from './container-options';
import { ENGINES, Engine, NotInstalled } from './engine';

const QUICKLY = { timeoutMs: 20_000 };
const PROBE_IMAGE = 'localhost/headway-probe';
const EMPTY_TAR = Buffer.alloc(1024);
/** It shares no word with the image's name or the mount's, so an error that names it is about the command. */
const ABSENT_COMMAND = '/absent-command';

/** Steps' folders are mounted by path, which an engine on another machine cannot do. */
async function checkDockerSocket(docker: Engine): Promise<void> {
  const host = await docker.call(['context', 'inspect', '--format', '{{.Endpoints.docker.Host}}']);
  if (!host.startsWith('unix://')) throw new Error(`docker's engine is not on this machine (${host})`);
  if (!existsSync(host.slice('unix://'.length))) throw new Error("docker's engine is not running");
}

/**
 * An engine can answer, and still be unable to see our files or to start anything. This makes a container from an empty
 * image, so that nothing is pulled. A file of ours must be readable in it, and it must get as far as missing its command.
 */
export async function checkEngine(engine: Engine, folder: string): Promise<void> {
  if (engine.name === 'docker') await checkDockerSocket(engine);
  await engine
    .call(['image', 'inspect', PROBE_IMAGE], QUICKLY)
    .catch(() => engine.call(['import', '-', PROBE_IMAGE], { ...QUICKLY, input: EMPTY_TAR }));
  const [name, content] = [`headway-probe-${randomUUID()}`, randomUUID()];
  const source = join(folder, name);
  const unseen = `${engine.name} cannot see the files in ${folder}; share that folder with it, or use another --data-dir`;
  // A folder, because Podman cannot copy from a mounted file once its container has stopped.
  await mkdir(source);
  await writeFile(join(source, 'file'), content);
  try {
    const options = [`--name=${name}`, '--pull=never', '--network=none', mountOption({ source, target: '/mounted' })];
    await engine.call(['create', ...options, PROBE_IMAGE, ABSENT_COMMAND], QUICKLY).catch((error) => {
      throw messageOf(error).includes(source) ? new Error(unseen) : error;
    });
    await engine.call(['start', '--attach', name], QUICKLY).catch((error) => {
      if (messageOf(error).includes(ABSENT_COMMAND)) return;
      throw messageOf(error).includes(source) ? new Error(unseen) : error;
    });
    const archive = await engine.call(['cp', `${name}:/mounted/file`, '-'], QUICKLY);
    if (!archive.includes(content)) throw new Error(unseen);
  } finally {
    await Promise.all([rm(source, { recursive: true }), engine.succeeds(['rm', '--force', name])]);
  }
}

/** An engine that can mount what is in `folder`. Rejects with each engine's reason if there is none. */
export async function findEngine(folder: string): Promise<Engine> {
  const failures: unknown[] = [];
  for (const engine of ENGINES.map((name) => new Engine(name))) {
    try {
      await checkEngine(engine, folder);
      return engine;
    } catch (error) {
      failures.push(error);
    }
  }
  const broken = failures.filter((error) => !(error instanceof NotInstalled));
  if (broken.length === 0) throw new NotInstalled('neither podman nor docker is installed');
  throw new Error(broken.map(messageOf).join('; '));
}
