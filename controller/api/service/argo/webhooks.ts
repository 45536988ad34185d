import { evaluate, evaluateCondition, valueText } from '@/lib/language/expr';
import { type Scope, scopeOf } from '@/lib/language/scope';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import { type Json, messageOf } from '@/lib/model/json';
import { WORKFLOW_EVENT_BINDING } from '@/lib/model/kinds';
import { LABEL } from '@/lib/model/labels';
import type { Workflow, WorkflowEventBinding } from '@/lib/model/manifest';
import type { Stored, StringMap } from '@/lib/model/objects';
import { createRun } from '../admission/create-run';
import { workflowFromTemplate } from '../admission/submit-options';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { rightTo } from '../objects';

/** A proxy may put a token into a header of any name, and a binding could copy it into a parameter. */
const SECRET_HEADER = /token|secret|authorization|api-key|session-key|^x-nonce$/;

export interface Webhook {
  readonly namespace: string;
  readonly discriminator: string;
  readonly headers: StringMap;
  readonly payload: unknown;
}

/** Starts a workflow for each binding that selects the event. One that fails keeps no other from starting. */
export async function receiveEvent(context: Context, event: Webhook): Promise<void> {
  const { namespace } = event;
  await authorise(context, rightTo('list', WORKFLOW_EVENT_BINDING, { namespace }));
  await authorise(context, { verb: 'create', resource: 'workflows', namespace });
  const scope = scopeOfEvent(event);
  const failures: Error[] = [];
  for (const binding of await context.store.objects.list(WORKFLOW_EVENT_BINDING, { namespace })) {
    try {
      const workflow = selects(context, binding, scope) ? workflowFor(binding, scope) : undefined;
      if (workflow) await createRun(context, workflow);
    } catch (cause) {
      // A binding may name its workflow after the event, so that a second delivery starts nothing.
      if (hasCode(cause, 'AlreadyExists')) continue;
      failures.push(new Error(`the binding "${binding.metadata.name}": ${messageOf(cause)}`, { cause }));
    }
  }
  if (failures.length === 0) return;
  const isTransient = failures.some(({ cause }) => hasCode(cause, 'Unavailable'));
  throw new HeadwayError(isTransient ? 'Unavailable' : 'Invalid', failures.map(messageOf).join('; '));
}

function scopeOfEvent({ namespace, discriminator, headers, payload }: Webhook): Scope {
  const shown = Object.entries(headers).filter(([name]) => name.startsWith('x-') && !SECRET_HEADER.test(name));
  const metadata = Object.fromEntries(shown.map(([name, value]) => [name, [value]]));
  return scopeOf({ namespace, discriminator, metadata, payload: payload as Json });
}

/** A selector that reads a field which this event lacks was written for other events. */
function selects({ log }: Context, { metadata, spec }: Stored<WorkflowEventBinding>, scope: Scope): boolean {
  try {
    return evaluateCondition(spec.event.selector, scope);
  } catch (error) {
    const { namespace, name } = metadata;
    log.warn({ namespace, binding: name, error: messageOf(error) }, 'a selector cannot be evaluated for an event');
    return false;
  }
}

/** A workflow's arguments may hold tags, and an event's sender must not get to write one. */
function literal(text: string): string {
  return text.replace(/\{(?=\{)/g, '{{="{"}}');
}

function workflowFor({ metadata, spec: { submit } }: Stored<WorkflowEventBinding>, scope: Scope): Workflow | undefined {
  if (!submit) return undefined;
  const text = (expression: string): string => valueText(evaluate(expression, scope));
  const texts = (map: StringMap = {}): StringMap =>
    Object.fromEntries(Object.entries(map).map(([key, expression]) => [key, text(expression)]));
  const base = workflowFromTemplate(submit.workflowTemplateRef);
  const { name, generateName, labels, annotations } = submit.metadata ?? {};
  const parameters = submit.arguments?.parameters?.map((parameter) =>
    parameter.valueFrom?.event ? { name: parameter.name, value: literal(text(parameter.valueFrom.event)) } : parameter,
  );
  return {
    ...base,
    metadata: {
      namespace: metadata.namespace,
      name: name && text(name),
      generateName: generateName ? text(generateName) : base.metadata.generateName,
      labels: { ...base.metadata.labels, ...texts(labels), [LABEL.eventBinding]: metadata.name },
      annotations: texts(annotations),
    },
    spec: { ...base.spec, arguments: { ...submit.arguments, parameters } },
  };
}
