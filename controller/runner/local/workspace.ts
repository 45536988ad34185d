import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Outputs } from '@/lib/model/template';
import { isMissing } from '../../executor/files';
import type { Mount } from '../../executor/mounts';
import { collectParameters } from '../../executor/parameters';
import { References } from '../../executor/references';
import type { ObjectStore } from '../../store/store';
import type { Step } from '../runner';
import { environmentOf, expand } from './environment';
import type { AttemptFolder, Layout } from './layout';
import { containersOf, MAIN, type Plan, type PlannedContainer, planOf } from './plan';
import { PROGRESS_FILE } from './progress';
import type { Runtime, RuntimeKind, Site, Unit } from './runtimes/runtime';
import { Volumes } from './volumes';

const RUN_FOLDER = '/var/run/argo';
const STAGING_FOLDER = '/argo/staging';
const SCRIPT_FILE = 'script';

export interface Services {
  readonly layout: Layout;
  readonly objects: Pick<ObjectStore, 'get'>;
}

/** What it takes to end an attempt whose step is no longer known. */
export interface Prepared {
  readonly runtime: RuntimeKind;
  readonly graceMs: number;
  readonly atMs: number;
}

/** A file that is cut short was being written when the server died, so nothing had been started. */
export function readPrepared(folder: AttemptFolder): Prepared | undefined {
  try {
    return JSON.parse(readFileSync(folder.prepared, 'utf8'));
  } catch (error) {
    if (isMissing(error) || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** An attempt's files: what goes in before its containers run, what each is given, and what comes out. */
export class Workspace implements Site {
  readonly folder: AttemptFolder;
  readonly plan: Plan;
  readonly hostname: string;
  private readonly volumes: Volumes;
  private readonly references: References;

  constructor(
    readonly step: Step,
    readonly runtime: Runtime,
    { layout, objects }: Services,
  ) {
    this.folder = layout.attempt(step.attempt);
    this.plan = planOf(step);
    this.hostname = step.attempt.podName;
    this.volumes = new Volumes(step, this.plan, layout);
    this.references = new References(objects, step.attempt.run.namespace);
  }

  get progressFile(): string {
    return join(this.folder.shared, PROGRESS_FILE);
  }

  get outputPaths(): string[] {
    const { parameters = [], artifacts = [] } = this.step.template.outputs ?? {};
    return [
      ...parameters.flatMap(({ valueFrom }) => valueFrom?.path || []),
      ...artifacts.flatMap(({ path }) => path || []),
    ];
  }

  async prepare(): Promise<void> {
    const { folder, plan, runtime } = this;
    const mounter = containersOf(plan).find(({ volumeMounts }) => volumeMounts?.length);
    if (mounter && !runtime.canMount) {
      throw new Error(`${mounter.name}: plain processes cannot mount volumes; install Docker, Podman or bubblewrap`);
    }
    // Anything here was left by a server that died while it did this.
    rmSync(folder.work, { recursive: true, force: true });
    mkdirSync(folder.shared, { recursive: true });
    chmodSync(folder.shared, 0o777);
    const source = this.step.template.script?.source;
    if (source !== undefined) writeFileSync(join(folder.shared, SCRIPT_FILE), source, { mode: 0o755 });
    await this.volumes.create(this.references);
    const prepared: Prepared = { runtime: runtime.kind, graceMs: plan.graceMs, atMs: Date.now() };
    writeFileSync(folder.prepared, JSON.stringify(prepared));
  }

  async unitOf(container: PlannedContainer): Promise<Unit> {
    const { step, folder, plan, hostname, references } = this;
    const seenAs = (target: string, file: string): string => join(this.runtime.canMount ? target : folder.shared, file);
    const environment = await environmentOf({
      step,
      container,
      references,
      progressFile: seenAs(RUN_FOLDER, PROGRESS_FILE),
    });
    const expanded = (words: readonly string[] = []): string[] =>
      words.map((word) => expand(String(word), environment));
    const isMain = container.name === MAIN;
    return {
      folder,
      plan,
      hostname,
      container,
      command: expanded(container.command),
      args: expanded(container.args),
      script: isMain && step.template.script?.source ? seenAs(STAGING_FOLDER, SCRIPT_FILE) : undefined,
      environment,
      mounts: await this.mountsOf(container),
      outputPaths: isMain ? this.outputPaths : [],
    };
  }

  /** All outputs that are there, and what is wrong with the rest. */
  async collect(): Promise<{ outputs: Outputs; problems: readonly string[] }> {
    const declared = this.step.template.outputs?.parameters ?? [];
    const { found, problems } = await collectParameters(declared, (path) => this.locate(path));
    return { outputs: found.length > 0 ? { parameters: found } : {}, problems };
  }

  private async locate(path: string): Promise<string | undefined> {
    const main = this.plan.mains.find(({ name }) => name === MAIN);
    if (!main) throw new Error(`outputs come from the container named "${MAIN}", and there is none`);
    return this.runtime.locate(this, main, await this.mountsOf(main), path);
  }

  private async mountsOf(container: PlannedContainer): Promise<Mount[]> {
    const source = this.folder.shared;
    const staging = this.step.template.script ? [{ target: STAGING_FOLDER, source }] : [];
    return [{ target: RUN_FOLDER, source }, ...staging, ...(await this.volumes.mountsOf(container))];
  }
}
