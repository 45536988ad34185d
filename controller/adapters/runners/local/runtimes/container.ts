import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { resolveInFolder } from '@/controller/adapters/executor/mounts';
import { messageOf } from '@/lib/model/json';
import type { StringMap } from '@/lib/model/objects';
import type { StepHold } from '@/lib/model/waits';
import type { AttemptFolder } from '../layout';
import { containersOf, type PlannedContainer } from '../plan';
import type { Command } from '../supervisor/supervised';
import { attemptLabel, containerName } from './container-names';
import { ContainerNetwork } from './container-network';
import { createArguments, HONOURED, splitEnvironment } from './container-options';
import type { Engine } from './engine';
import { Images } from './images';
import {
  type ContainerFailure,
  exitMessage,
  type LocalRuntime,
  type Site,
  type StepVerdict,
  type Unit,
} from './runtime';

const NO_SUCH_FILE = /no such file or directory|could not find the file|could not be found on container/i;
/** How Podman's and Docker's init, and a container without one, say that the command is not in the image. */
const NO_SUCH_COMMAND =
  /^(?:ERROR \(catatonit.*|\[FATAL tini.*) No such file or directory|^Error.*(?:executable file not found|exec: .* no such file)/;

/** Each container in its image, under Docker or Podman. The supervisor holds `start --attach`. */
export class ContainerRuntime implements LocalRuntime {
  readonly kind = 'container';
  readonly honours = HONOURED;
  readonly canMount = true;
  private readonly images: Images;
  private readonly network: ContainerNetwork;

  constructor(private readonly engine: Engine) {
    this.images = new Images(engine);
    this.network = new ContainerNetwork(engine, this.images);
  }

  caveats(): string[] {
    return [];
  }

  async open({ plan }: Site, hold: (hold: StepHold) => void, signal: AbortSignal): Promise<string[]> {
    const warnings: string[] = [];
    for (const container of containersOf(plan)) warnings.push(...(await this.images.provide(container, hold, signal)));
    return [...new Set(warnings)];
  }

  /** A set's container is retried by starting it again, with the files that it left. */
  async command(unit: Unit, round: number): Promise<Command> {
    if (round === 0) await this.create(unit);
    const attach = ['--attach', ...(unit.input ? ['--interactive'] : [])];
    return this.clientCommand(['start', ...attach, containerName(unit.folder, unit.container.name)]);
  }

  async commandBeside({ folder, container }: Unit, argv: readonly string[]): Promise<Command> {
    return this.clientCommand(['exec', containerName(folder, container.name), ...argv]);
  }

  signal(folder: AttemptFolder, container: string, signal: NodeJS.Signals): Promise<boolean> {
    return this.engine.succeeds(['kill', `--signal=${signal}`, containerName(folder, container)]);
  }

  address(site: Site, signal: AbortSignal): Promise<string> {
    return this.network.address(site, signal);
  }

  reach(site: Site, port: number): Promise<{ host: string; port: number }> {
    return this.network.reach(site, port);
  }

  /** The engine copies it out, also from a volume: it follows links inside the container, and can read any user's files. */
  async locate(
    { folder }: Site,
    container: PlannedContainer,
    _mounts: unknown,
    path: string,
  ): Promise<string | undefined> {
    const workingDir = path.startsWith('/')
      ? '/'
      : (container.workingDir ?? (await this.images.find(container.image ?? '')).workingDir);
    const inside = posix.resolve(workingDir, path);
    const copy = await mkdtemp(folder.scratch('output', ''));
    const name = posix.basename(inside) || 'root';
    const follow = this.engine.name === 'docker' ? ['--follow-link'] : [];
    try {
      await this.engine.call(
        ['cp', ...follow, `${containerName(folder, container.name)}:${inside}`, posix.join(copy, name)],
        { timeoutMs: 0 },
      );
    } catch (error) {
      if (NO_SUCH_FILE.test(messageOf(error))) return undefined;
      throw error;
    }
    return resolveInFolder(copy, name);
  }

  async explain(
    { folder }: Site,
    { name, image, command }: PlannedContainer,
    { exitCode, output }: ContainerFailure,
  ): Promise<StepVerdict | undefined> {
    if (NO_SUCH_COMMAND.test(output)) {
      return {
        phase: 'Failed',
        message: `${exitMessage(exitCode)}: ${command?.[0] ? `"${command[0]}"` : 'the command'} was not found in the image ${image}`,
      };
    }
    const inspect = [
      'container',
      'inspect',
      '--format',
      '{{.State.OOMKilled}} {{.State.StartedAt}}',
      containerName(folder, name),
    ];
    const state = await this.engine.call(inspect).catch(() => undefined);
    if (state === undefined) return { phase: 'Error', message: 'the container was removed, or its engine stopped' };
    if (state.startsWith('true')) return { phase: 'Failed', message: exitMessage(exitCode, 'OOMKilled') };
    return state.includes(' 0001-')
      ? { phase: 'Error', message: `the container could not be started: ${output.trim()}` }
      : undefined;
  }

  async close(folder: AttemptFolder): Promise<void> {
    this.network.forget(folder);
    const ids = await this.engine.call(['ps', '--all', '--quiet', `--filter=label=${attemptLabel(folder)}`]);
    const joined = this.engine.name === 'podman' ? ['--depend', '--time=0'] : [];
    if (ids) await this.engine.call(['rm', '--force', '--volumes', ...joined, ...ids.split('\n')]);
  }

  private async create(unit: Unit): Promise<void> {
    const { folder, container } = unit;
    const name = containerName(folder, container.name);
    const variables = splitEnvironment(unit.environment);
    const variablesFile = folder.scratch('variables', container.name);
    const create = [
      ['create', `--name=${name}`, `--label=${attemptLabel(folder)}`, '--pull=never', '--security-opt=label=disable'],
      this.engine.hasInit ? ['--init'] : [],
      await this.network.join(unit),
      [`--env-file=${variablesFile}`, ...Object.keys(variables.inherited).map((each) => `--env=${each}`)],
      createArguments(unit, await this.images.find(container.image ?? '')),
    ].flat();
    await writeFile(variablesFile, variables.file, { mode: 0o600 });
    try {
      await this.engine.call(create, { env: variables.inherited }).catch(async (error) => {
        // A server that was killed may have created it and never started it.
        if (!(await this.engine.succeeds(['container', 'inspect', name]))) throw error;
      });
    } finally {
      await rm(variablesFile);
    }
    if (this.engine.name === 'podman' && container.workingDir) {
      const empty = folder.scratch('empty', container.name);
      await mkdir(empty, { recursive: true });
      await this.makeFolder(name, posix.resolve('/', container.workingDir), empty);
    }
  }

  /**
   * Kubernetes and Docker make a working folder that the image lacks, and Podman refuses to start. Copying nothing to
   * a path makes it if its parent is there, and leaves one that exists as it is. If this fails, the start says why.
   */
  private async makeFolder(container: string, path: string, empty: string): Promise<void> {
    const copy = (): Promise<boolean> => this.engine.succeeds(['cp', `${empty}/.`, `${container}:${path}`]);
    if (path === '/' || (await copy())) return;
    await this.makeFolder(container, posix.dirname(path), empty);
    await copy();
  }

  /** The client needs the server's environment to find its engine. None of it reaches the container. */
  private clientCommand(args: readonly string[]): Command {
    return { argv: [this.engine.name, ...args], env: process.env as StringMap, cwd: '/' };
  }
}
