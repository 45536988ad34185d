import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@/lib/model/json';
import { podNameOf } from '@/lib/model/names';
import type { KubeObject } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { Program } from '@/testing/product/cli';
import { type Client, isOver, nodeCalled, nodesOf, RefusedError, type ServedWorkflow } from '@/testing/product/client';
import type { Action, Case, Moment } from './cases';
import { accepts, faultsOf } from './judge';

const DEFAULT_LIMIT_SECONDS = 60;

export interface Stage {
  readonly api: Client;
  /** Stores a template, ConfigMap or Secret; by default, as `headway apply` does. */
  readonly apply?: (manifest: KubeObject) => Promise<void>;
  /** A factor on every time limit. */
  readonly patience: number;
  /** Leave the workflows there. */
  readonly keep?: boolean;
}

/** Submits a case, performs its actions, and gives what is wrong with the outcome. */
export async function play(theCase: Case, stage: Stage): Promise<string[]> {
  const performance = new Performance(theCase, stage);
  try {
    return await performance.run();
  } catch (error) {
    return [messageOf(error)];
  } finally {
    if (!stage.keep) await Promise.allSettled([...performance.created].map((name) => stage.api.delete(name)));
  }
}

export async function runOrThrow(command: string, args: readonly string[], input?: string): Promise<void> {
  const { code, stderr } = await new Program(command, args, { input, env: process.env }).exit;
  if (code !== 0) throw new Error(`${command} ${args.join(' ')}: ${stderr.trim()}`);
}

class Performance {
  readonly created = new Set<string>();
  /** A resubmit changes it. */
  private name = `case-${randomBytes(4).toString('hex')}`;
  private deadlineMs = 0;

  constructor(
    private readonly theCase: Case,
    private readonly stage: Stage,
  ) {}

  async run(): Promise<string[]> {
    const { expected, workflow, supporting } = this.theCase;
    for (const manifest of supporting) await this.apply(manifest);
    const { labels, annotations } = workflow.metadata;
    try {
      await this.stage.api.submit({ ...workflow, metadata: { name: this.name, labels, annotations } });
    } catch (error) {
      if (error instanceof RefusedError && error.status === 400 && accepts(expected.phase, 'Refused')) return [];
      throw error;
    }
    this.created.add(this.name);
    this.deadlineMs = Date.now() + (expected.withinSeconds ?? DEFAULT_LIMIT_SECONDS) * 1000 * this.stage.patience;
    for (const action of expected.actions ?? []) {
      await this.perform(action, await this.until(JSON.stringify(action.when), (now) => isAt(action.when, now)));
    }
    return [...faultsOf(expected, await this.until('its end', isOver))];
  }

  private apply(manifest: KubeObject): Promise<void> {
    const { api, apply = (each) => api.apply(each) } = this.stage;
    const namespace = manifest.kind?.startsWith('Cluster') ? undefined : api.namespace;
    return apply({ ...manifest, metadata: { ...manifest.metadata, namespace } });
  }

  private async perform(action: Action, workflow: ServedWorkflow): Promise<void> {
    const { api } = this.stage;
    if (action.do === 'apply') await this.apply(action.body as KubeObject);
    else if (action.do === 'deletePod') {
      const pod = podNameOf(this.name, nodeCalled(workflow, action.when.node ?? '') ?? { id: this.name });
      await runOrThrow('kubectl', ['-n', api.namespace, 'delete', 'pod', '--wait=false', pod]);
    } else if (action.do) {
      this.name = (await api.act(this.name, action.do, action.body)).metadata.name;
      this.created.add(this.name);
    }
  }

  private async until(what: string, holds: (workflow: ServedWorkflow) => boolean): Promise<ServedWorkflow> {
    for (let polls = 1; ; polls += 1) {
      const workflow = await this.stage.api.get(this.name);
      if (holds(workflow)) return workflow;
      const { phase, message = '' } = workflow.status ?? {};
      if (isOver(workflow)) throw new Error(`ended ${phase} (${message}) before ${what}`);
      if (Date.now() > this.deadlineMs) {
        const open = nodesOf(workflow).filter((node) => !hasEnded(node.phase ?? 'Pending'));
        throw new Error(`stuck in ${phase} before ${what}; open: ${open.map((node) => node.displayName).join(', ')}`);
      }
      await sleep(Math.min(polls * 25, this.theCase.expected.actions ? 150 : 750));
    }
  }
}

function isAt({ workflow: phase, node: displayName = '', ...fields }: Moment, workflow: ServedWorkflow): boolean {
  if (phase) return workflow.status?.phase === phase;
  const node = nodeCalled(workflow, displayName);
  return node !== undefined && Object.entries(fields).every(([key, value]) => Reflect.get(node, key) === value);
}
