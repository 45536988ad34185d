// What both sides are told of a step, and what is compared of a run.
import { createHash } from 'node:crypto';
import type { TreeNode } from '@/e2e/conformance/cases';
import { treeOf } from '@/e2e/conformance/judge';
import { ARGO_API_VERSION } from '@/lib/model/kinds';
import type { Workflow, WorkflowTemplate } from '@/lib/model/manifest';
import type { Container } from '@/lib/model/pod';
import type { Outputs, Template } from '@/lib/model/template';
import { nodesOf, type ServedWorkflow } from '@/testing/product/client';
import { LIBRARY, type Sample } from './generate';

export interface Outcome {
  /** A run's phase, `Refused`, or `Stuck`. */
  readonly phase: string;
  readonly tree: Readonly<Record<string, TreeNode>>;
  /** By node name: the main container's arguments and folder. */
  readonly commands: Readonly<Record<string, string>>;
  /** Not compared: they help to explain a difference. The run's own is under the empty name. */
  readonly messages: Readonly<Record<string, string | undefined>>;
}

export function nameOf(sample: Sample): string {
  return `w${createHash('sha256').update(JSON.stringify(sample)).digest('hex').slice(0, 12)}`;
}

export function manifestsOf(sample: Sample): { workflow: Workflow; library?: WorkflowTemplate } {
  const name = nameOf(sample);
  const { spec, library: templates }: Sample = JSON.parse(JSON.stringify(sample).replaceAll(LIBRARY, name));
  return {
    workflow: { apiVersion: ARGO_API_VERSION, kind: 'Workflow', metadata: { name, labels: { team: 'blue' } }, spec },
    library: templates && {
      apiVersion: ARGO_API_VERSION,
      kind: 'WorkflowTemplate',
      metadata: { name },
      spec: { templates },
    },
  };
}

/** A step that fails has written its outputs, and one that crashes has not. A flaky one fails on its first attempt. */
export function resultOf(
  nodeName: string,
  { args = [] }: Container,
  { outputs }: Template,
  printed: boolean,
): Outputs & { exitCode: string } {
  const [behaviour, text = ''] = args;
  const fails = behaviour === 'fail' || behaviour === 'crash' || (behaviour === 'flaky' && nodeName.endsWith('(0)'));
  // Steps that run side by side may write one global output, so its value is the same for all.
  const parameters = outputs?.parameters?.map((each) => ({
    ...each,
    value: behaviour === 'crash' ? each.valueFrom?.default : each.globalName ? 'shared' : `${each.name}=${text}`,
  }));
  return { exitCode: fails ? '1' : '0', parameters, result: printed ? text : undefined };
}

export function commandOf({ args = [], workingDir = '' }: Container): string {
  return JSON.stringify([...args.slice(0, 2), workingDir]);
}

export function refusal(message: string): Outcome {
  return { phase: 'Refused', tree: {}, commands: {}, messages: { '': message } };
}

export function outcomeOf(workflow: ServedWorkflow, commands: ReadonlyMap<string, string>, phase?: string): Outcome {
  const { status, metadata } = workflow;
  if (status?.message?.startsWith('invalid spec')) return refusal(status.message);
  const messages = Object.fromEntries([
    ['', status?.message],
    ...nodesOf(workflow).map(({ name, message }) => [name, message]),
  ]);
  const named = JSON.stringify({ commands: Object.fromEntries(commands), messages }).replaceAll(
    metadata.name,
    () => '$',
  );
  return { phase: phase ?? status?.phase ?? '', tree: treeOf(workflow), ...JSON.parse(named) };
}
