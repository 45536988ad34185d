import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Step } from '@/controller/ports/runner';
import type { ObjectStore } from '@/controller/ports/store';
import type { Outputs } from '@/lib/model/template';
import { readJsonFile } from '../../executor/files';
import type { Mount } from '../../executor/mounts';
import { collectParameters } from '../../executor/parameters';
import { KeyReferences } from '../../executor/references';
import { removeTree } from '../../executor/remove-tree';
import { type ArtifactServices, StepArtifacts } from './artifacts';
import { type Environment, environmentOf, expand } from './environment';
import { HostPaths, restoreHostPaths } from './host-paths/paths';
import type { AttemptFolder, FolderLayout } from './layout';
import { containersOf, type ImageCommands, MAIN, type Plan, type PlannedContainer, planOf } from './plan';
import { PROGRESS_FILE } from './progress';
import type { During } from './reporter';
import { hostPathOf } from './runtimes/process';
import type { LocalRuntime, RuntimeKind, Site, Unit } from './runtimes/runtime';
import { Volumes } from './volumes';

const RUN_FOLDER = '/var/run/argo';
const STAGING_FOLDER = '/argo/staging';
const SCRIPT_FILE = 'script';
const HOSTNAME_LIMIT = 63;

export interface Services extends ArtifactServices {
  readonly layout: FolderLayout;
  readonly objects: Pick<ObjectStore, 'get'>;
  readonly images?: ImageCommands;
  readonly hostPaths?: readonly string[];
}

/** What it takes to end an attempt whose step is no longer known. */
export interface Prepared {
  readonly runtime: RuntimeKind;
  readonly graceMs: number;
}

/** A file that is cut short was being written when the server died, so nothing had been started. */
export function readPrepared(folder: AttemptFolder): Prepared | undefined {
  return readJsonFile(folder.prepared);
}

/** An attempt's files: what goes in before its containers run, what each is given, and what comes out. */
export class Workspace implements Site {
  readonly folder: AttemptFolder;
  readonly plan: Plan;
  readonly hostname: string;
  /** Only a plain process has them. */
  readonly hostPaths?: HostPaths;
  /** From opening the runtime. */
  warnings: readonly string[] = [];
  private readonly volumes: Volumes;
  private readonly references: KeyReferences;
  private readonly artifacts: StepArtifacts;

  constructor(
    readonly step: Step,
    readonly runtime: LocalRuntime,
    services: Services,
  ) {
    const { layout, objects } = services;
    this.folder = layout.attempt(step.attempt);
    this.plan = planOf(step, services.images);
    this.hostname = step.attempt.podName.slice(0, HOSTNAME_LIMIT).replace(/[-.]+$/, '');
    this.volumes = new Volumes(step, this.plan, layout, services.hostPaths);
    this.references = new KeyReferences(objects, step.attempt.run.namespace);
    this.artifacts = new StepArtifacts(step, this.folder, services);
    const inputs = this.artifacts.inputs.flatMap(({ path }) => path ?? []);
    if (runtime.canMount || inputs.length + this.outputPaths.length === 0) return;
    const onHost = (path: string): string => hostPathOf(this, this.main, path);
    this.hostPaths = new HostPaths(this.folder, { inputs: inputs.map(onHost), outputs: this.outputPaths.map(onHost) });
  }

  get progressFile(): string {
    return join(this.folder.shared, PROGRESS_FILE);
  }

  /** Where main's standard output is kept, if somebody reads it. */
  get stdoutFile(): string | undefined {
    return this.step.captureResult ? this.folder.scratch('stdout', MAIN) : undefined;
  }

  get outputPaths(): string[] {
    const { parameters = [], artifacts = [] } = this.step.template.outputs ?? {};
    return [
      ...parameters.flatMap(({ valueFrom }) => valueFrom?.path || []),
      ...artifacts.flatMap(({ path }) => path || []),
    ];
  }

  async prepare(during: During, signal: AbortSignal): Promise<void> {
    const { folder, plan, runtime } = this;
    const mounter = containersOf(plan).find(({ volumeMounts }) => volumeMounts?.length);
    if (mounter && !runtime.canMount) {
      throw new Error(`${mounter.name}: plain processes cannot mount volumes; install Docker, Podman or bubblewrap`);
    }
    // Anything here was left by a server that died while it did this.
    if (existsSync(folder.work)) {
      await restoreHostPaths(folder);
      await removeTree(folder.work);
    }
    mkdirSync(folder.shared, { recursive: true });
    chmodSync(folder.shared, 0o777);
    const source = this.step.template.script?.source;
    if (source !== undefined) writeFileSync(join(folder.shared, SCRIPT_FILE), source, { mode: 0o755 });
    await this.volumes.create(this.references);
    await this.hostPaths?.prepare();
    const inputs = this.artifacts.inputs.map(({ name }) => name).join(', ');
    if (inputs) await during({ kind: 'inputs', detail: `loading ${inputs}` }, this.loadInputs(signal));
    const prepared: Prepared = { runtime: runtime.kind, graceMs: plan.graceMs };
    writeFileSync(folder.prepared, JSON.stringify(prepared));
  }

  environmentOf(container: PlannedContainer): Promise<Environment> {
    const { step, references } = this;
    return environmentOf({ step, container, references, progressFile: this.seenAs(RUN_FOLDER, PROGRESS_FILE) });
  }

  async unitOf(container: PlannedContainer): Promise<Unit> {
    const { step, folder, plan, hostname } = this;
    const environment = await this.environmentOf(container);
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
      script: isMain && step.template.script?.source ? this.seenAs(STAGING_FOLDER, SCRIPT_FILE) : undefined,
      environment,
      mounts: await this.mountsOf(container),
      outputPaths: isMain ? this.outputPaths : [],
    };
  }

  /** All outputs that are there, and what is wrong with the rest. */
  async collect(during: During, signal: AbortSignal): Promise<{ outputs: Outputs; problems: readonly string[] }> {
    const { parameters: declared = [], artifacts: files = [] } = this.step.template.outputs ?? {};
    this.hostPaths?.checkLock();
    const parameters = await collectParameters(declared, this.locateOutput);
    const detail = `saving ${files.map(({ name }) => name).join(', ') || 'its log'}`;
    const artifacts = await during({ kind: 'outputs', detail }, this.artifacts.save(this.locateOutput, signal));
    const outputs = {
      ...(parameters.found.length > 0 && { parameters: parameters.found }),
      ...(artifacts.found.length > 0 && { artifacts: artifacts.found }),
    };
    const problems = [...parameters.problems, ...artifacts.problems];
    const unwritten = problems.length > 0 ? [...(this.hostPaths?.unwritten ?? [])] : [];
    return {
      outputs,
      problems: [...problems, ...unwritten.map((path) => `the step did not write the ${path} that is there`)],
    };
  }

  private seenAs(target: string, file: string): string {
    return join(this.runtime.canMount ? target : this.folder.shared, file);
  }

  private get main(): PlannedContainer {
    const main = this.plan.mains.find(({ name }) => name === MAIN);
    if (main) return main;
    throw new Error(`paths belong to the container named "${MAIN}", and there is none`);
  }

  private readonly locate = async (path: string): Promise<string | undefined> =>
    this.runtime.locate(this, this.main, await this.mountsOf(this.main), path);

  private readonly locateOutput = async (path: string): Promise<string | undefined> => {
    const located = await this.locate(path);
    return located && this.hostPaths ? this.hostPaths.written(located) : located;
  };

  private async loadInputs(signal: AbortSignal): Promise<void> {
    if (!this.runtime.canMount) return this.artifacts.loadInPlace(this.locate, signal);
    // A set without a `main` can still take inputs on the volumes that its members share.
    const receiver = this.plan.mains.find(({ name }) => name === MAIN) ?? this.plan.mains[0] ?? this.main;
    return this.artifacts.loadForMounting(receiver, await this.volumes.mountsOf(receiver), signal);
  }

  private seesInputs({ name, mirrorVolumeMounts }: PlannedContainer): boolean {
    return name === MAIN || (mirrorVolumeMounts === true && this.plan.mains.some((each) => each.name === MAIN));
  }

  private async mountsOf(container: PlannedContainer): Promise<Mount[]> {
    const source = this.folder.shared;
    return [
      { target: RUN_FOLDER, source },
      ...(this.step.template.script ? [{ target: STAGING_FOLDER, source }] : []),
      ...(await this.volumes.mountsOf(container)),
      ...(this.seesInputs(container) ? this.artifacts.mountsOf(this.main) : []),
    ];
  }
}
