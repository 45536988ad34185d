import { cronPath, runPath, templatePath } from '../format/paths';
import { LABEL } from '../model/labels';
import type { RunNode, Runtime } from '../model/node';
import type { StringMap } from '../model/objects';
import type { Run, RunHead } from '../model/run';

export interface Origin {
  /** Such as "Resubmitted from". */
  readonly relation: string;
  readonly name: string;
  readonly path?: string;
}

const PAST_TENSES: Partial<Record<string, string>> = {
  Terminate: 'Terminated',
  Stop: 'Stopped',
  Suspend: 'Suspended',
  Resume: 'Resumed',
  Retry: 'Retried',
  Update: 'Updated',
};

/** Where a run came from, the nearest cause first. */
export function originsOf({ metadata: { namespace, labels = {} }, spec }: RunHead): Origin[] {
  const ref = spec.workflowTemplateRef;
  const origin = (relation: string, name: string | undefined, pathOf?: (name: string) => string): Origin[] =>
    name ? [{ relation, name, path: pathOf?.(name) }] : [];
  return [
    ...origin('Resubmitted from', labels[LABEL.resubmittedFrom], (name) => runPath({ namespace, name })),
    ...origin('Scheduled by', labels[LABEL.cronWorkflow], (name) => cronPath({ namespace, name })),
    ...origin('Triggered by', labels[LABEL.eventBinding]),
    ...(ref?.clusterScope || labels[LABEL.clusterWorkflowTemplate]
      ? origin('Template', ref?.name ?? labels[LABEL.clusterWorkflowTemplate], (name) =>
          templatePath({ namespace: '', name }),
        )
      : origin('Template', ref?.name ?? labels[LABEL.workflowTemplate], (name) => templatePath({ namespace, name }))),
  ];
}

/** When the last of their waits for a person ended. */
function lastAnswerMs(waiters: readonly Pick<RunNode, 'pastWaits'>[]): number {
  const waits = waiters.flatMap(({ pastWaits = [] }) => pastWaits).filter(({ kind }) => kind === 'person');
  return waits.reduce((ms, { endedMs }) => Math.max(ms, endedMs), 0);
}

/** Argo's main label holds the provider's id for a user, which is seldom a name. */
export function personIn(labels: StringMap, role: 'creator' | 'actor'): string | undefined {
  return labels[LABEL[`${role}Email`]]?.replace('.at.', '@') ?? labels[LABEL[`${role}Username`]] ?? labels[LABEL[role]];
}

/** Such as "Terminated by ana". */
export function lastAction({ metadata: { labels = {} }, spec, status, nodes }: Run): string | undefined {
  const [action, actor] = [labels[LABEL.action], personIn(labels, 'actor')];
  if (!action || !actor) return undefined;
  // Argo's labels do not tell an action on one step from one on the whole run.
  if (action === 'Stop' && !spec.shutdown) return `A step was rejected by ${actor}`;
  const wasApproval = (): boolean => lastAnswerMs(nodes.pick(nodes.group('answered'))) > lastAnswerMs([status]);
  if (action === 'Resume' && (spec.suspend || wasApproval())) return `A step was approved by ${actor}`;
  return `${PAST_TENSES[action] ?? action} by ${actor}`;
}

export const RUNTIME_WORDS: Record<Runtime, string> = {
  pod: 'a pod',
  container: 'a container',
  sandbox: 'a sandbox on the server',
  process: 'a process on the server',
  server: 'Headway itself',
};

export function ignoresImage(runtime: Runtime | undefined): boolean {
  return runtime === 'sandbox' || runtime === 'process';
}

/** What a reader must know of where the steps ran, if anything. */
export function runtimeNotice(runtimes: readonly Runtime[] = []): string | undefined {
  const runtime = runtimes.find(ignoresImage);
  return runtime && `The image was not used: steps ran ${runtime === 'sandbox' ? 'in a sandbox' : 'as processes'}`;
}
