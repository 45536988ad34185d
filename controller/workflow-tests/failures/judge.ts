// From the way that a play ended to what its author should know.
import { type RunNode, TOP } from '@/lib/model/node';
import { hasEnded, isFailure } from '@/lib/model/phases';
import { type Run, specOf } from '@/lib/model/run';
import { callsOf } from '@/lib/model/template';
import { callOf, templateOf } from '@/lib/model/templates';
import { stepOf } from '@/lib/views/attempts';
import { lockName } from '@/lib/views/waits';
import type { Played } from '../play/player';
import type { Subject } from '../play/subject';
import { type Defect, hookAround } from './defects';
import { type Finding, findingAt, nameIn } from './finding';
import type { Trial } from './trials';

function roleOf(played: Played, node: RunNode): string {
  const hook = hookAround(played.run, node);
  const handler = hook?.hook?.name === 'exit' ? 'the exit handler' : 'the hook';
  if (!hook) return nameIn(played, node);
  return hook === stepOf(played.run.nodes, node)
    ? `${handler} ${nameIn(played, node)}`
    : `${nameIn(played, node)} in ${handler}`;
}

export function defectFinding(subject: Subject, played: Played, { node, kind, reason }: Defect): Finding {
  const verb =
    kind === 'missing-value' ? 'reads what is missing' : node.step || node.declared ? 'ends in Error' : 'cannot run';
  return findingAt(subject, played, node, kind, `${roleOf(played, node)} ${verb}: ${reason}`);
}

/** The manifest says in so many words that this failure is not to count. */
function toleranceOf(run: Run, failed: RunNode): string | undefined {
  for (const node of [failed, ...run.nodes.ancestors(failed)]) {
    const call = node.call ? callOf(run, run.nodes, node) : undefined;
    if (call?.continueOn?.failed) return 'continueOn';
    const siblings = node.type === 'DAG' ? callsOf(templateOf(run, run.nodes, node)?.template ?? {}) : [];
    const loop = [...run.nodes.ancestors(failed)].find(
      ({ type, parentId }) => type === 'TaskGroup' && parentId === node.id,
    );
    if (loop && siblings.some(({ depends }) => depends?.includes(`${loop.call}.AnySucceeded`))) return 'AnySucceeded';
  }
  return undefined;
}

/** A hook is beside the work, and Argo lets it fail. */
export function hiddenFailure(subject: Subject, played: Played, { isTarget }: Trial): Finding[] {
  const { run } = played;
  const failed = [...run.nodes.all()].find((node) => isFailure(node.phase) && isTarget(run, node));
  if (run.status.phase !== 'Succeeded' || !failed || hookAround(run, failed)) return [];
  const [name, tolerance] = [nameIn(played, failed), toleranceOf(run, failed)];
  if (tolerance)
    return [
      findingAt(subject, played, failed, 'note', `the run succeeds although ${name} fails, as ${tolerance} asks`),
    ];
  const advice = 'a DAG takes its phase from its last tasks, so add one that depends on its success alone';
  return [findingAt(subject, played, failed, 'hidden-failure', `the run succeeds although ${name} fails; ${advice}`)];
}

function endlessRetry(subject: Subject, played: Played, retry: RunNode): Finding[] {
  const { run } = played;
  const { limit, backoff, expression } =
    templateOf(run, run.nodes, retry)?.template.retryStrategy ?? specOf(run).retryStrategy ?? {};
  const around = [retry, ...run.nodes.ancestors(retry), ...(hookAround(run, retry) ? [] : [run.status])];
  const hasDeadline = around.some(({ waits }) => waits?.some(({ kind, untilMs }) => kind === 'children' && untilMs));
  const isBounded = (limit ?? '') !== '' || backoff?.maxDuration || /retries|duration/.test(expression ?? '');
  if (isBounded || hasDeadline) return [];
  const message = `${roleOf(played, retry)} is retried for ever; give its retryStrategy a limit`;
  return [findingAt(subject, played, retry, 'endless-wait', message)];
}

function deadlocks(subject: Subject, played: Played): Finding[] {
  const { nodes, metadata } = played.run;
  return played.locks.flatMap(({ lock, limit, holders, queue: [waiter] }) => {
    if (!waiter) return [];
    const node = nodes.get(waiter.nodeId ?? metadata.name);
    const names = holders
      .map(({ nodeId }) => nodes.get(nodeId))
      .map((each) => (each ? nameIn(played, each) : 'the run'));
    const cause = limit === 0 ? 'whose size is 0' : `which is held by ${names.slice(0, 3).join(' and ')}`;
    const message = `${node ? roleOf(played, node) : 'the run'} waits for ever for ${lockName(lock)}, ${cause}`;
    if (limit > 0 && holders.length === 0) return [];
    if (node) return findingAt(subject, played, node, 'deadlock', message);
    return { source: subject.origin, path: ['spec', 'synchronization'], kind: 'deadlock', step: '', message };
  });
}

/** Nothing for a run that has ended. */
export function standstill(subject: Subject, played: Played, trial?: Trial): Finding[] {
  const { run, endless } = played;
  if (hasEnded(run.status.phase)) return [];
  if (endless) return endlessRetry(subject, played, endless);
  const silent = trial?.kind === 'silence' && [...run.nodes.descendants(TOP)].find((node) => trial.isTarget(run, node));
  if (!silent) return deadlocks(subject, played);
  const remedy =
    silent.type === 'Suspend' ? 'a duration, or the workflow an activeDeadlineSeconds' : 'a failureCondition';
  return [
    findingAt(subject, played, silent, 'endless-wait', `${roleOf(played, silent)} waits for ever; give it ${remedy}`),
  ];
}
