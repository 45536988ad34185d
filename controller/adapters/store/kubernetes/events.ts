// Argo's Kubernetes events. Best effort: none is retried, and none may slow a run.

import { randomBytes } from 'node:crypto';
import { sleep, systemClock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import { messageOf } from '@/lib/model/json';
import { ANNOTATION } from '@/lib/model/labels';
import type { RunNode } from '@/lib/model/node';
import type { KubeObject, StringMap } from '@/lib/model/objects';
import { isFailure, wasPassedOver } from '@/lib/model/phases';
import type { Run, RunPatch } from '@/lib/model/run';
import { toTimestamp } from '@/lib/model/time';
import type { KubeClient } from '../../kubernetes/client';
import { EVENT, WORKFLOW } from '../../kubernetes/kinds';

const MAX_QUEUE_LENGTH = 1000;
const PAUSE_MS = 20;
const MAX_MESSAGE_LENGTH = 1024;

interface EventFields {
  readonly reason: string;
  readonly message: string;
  readonly isWarning: boolean;
  readonly annotations?: StringMap;
}

export class EventRecorder {
  private readonly runQueue: KubeObject[] = [];
  private readonly nodeQueue: KubeObject[] = [];
  private isSending = false;

  constructor(
    private readonly client: KubeClient,
    private readonly options: { readonly log: Log; readonly nodeEvents: boolean; readonly workflowEvents: boolean },
  ) {}

  record({ before, after, changedIds }: RunPatch): void {
    const enqueue = (queue: KubeObject[], fields: EventFields): void => {
      if (queue.length < MAX_QUEUE_LENGTH) queue.push(eventOf(after, fields));
    };
    for (const fields of this.options.workflowEvents ? runEventFields(before, after) : [])
      enqueue(this.runQueue, fields);
    for (const node of this.options.nodeEvents ? after.nodes.pick(changedIds) : []) {
      const isChanged = node.phase !== before.nodes.get(node.id)?.phase;
      if (isChanged && node.phase !== 'Pending' && !wasPassedOver(node.phase))
        enqueue(this.nodeQueue, nodeEventFields(node));
    }
    if (!this.isSending) void this.send();
  }

  /** Drops what has not been sent. */
  close(): void {
    this.runQueue.length = 0;
    this.nodeQueue.length = 0;
  }

  private async send(): Promise<void> {
    this.isSending = true;
    for (let event = this.next(); event; event = this.next()) {
      await this.client
        .create(EVENT, event)
        .catch((error) => this.options.log.debug({ error: messageOf(error) }, 'an event could not be recorded'));
      await sleep(systemClock, PAUSE_MS);
    }
    this.isSending = false;
  }

  private next(): KubeObject | undefined {
    return this.runQueue.shift() ?? this.nodeQueue.shift();
  }
}

function runEventFields(before: Run, { status: { phase, message = '', halt } }: Run): EventFields[] {
  const events: EventFields[] = [];
  if (halt === 'Deadline' && before.status.halt !== halt) {
    events.push({ reason: 'WorkflowTimedOut', message: 'Workflow passed its deadline', isWarning: true });
  }
  if (phase === before.status.phase || phase === 'Pending') return events;
  if (isFailure(phase)) return [...events, { reason: 'WorkflowFailed', message, isWarning: true }];
  const text = phase === 'Running' ? 'Workflow Running' : 'Workflow completed';
  return [...events, { reason: `Workflow${phase}`, message: text, isWarning: false }];
}

function nodeEventFields({ id, name, type, phase, message }: RunNode): EventFields {
  return {
    reason: `WorkflowNode${phase}`,
    message: `${phase} node ${name}${message ? `: ${message}` : ''}`,
    isWarning: isFailure(phase),
    annotations: { [ANNOTATION.nodeId]: id, [ANNOTATION.nodeName]: name, 'workflows.argoproj.io/node-type': type },
  };
}

function eventOf({ metadata }: Run, { reason, message, isWarning, annotations }: EventFields): KubeObject {
  const { namespace, name, uid, resourceVersion } = metadata;
  const now = toTimestamp(systemClock.now());
  const event = {
    metadata: { namespace, name: `${name}.${randomBytes(8).toString('hex')}`, annotations },
    involvedObject: { apiVersion: WORKFLOW.apiVersion, kind: WORKFLOW.kind, namespace, name, uid, resourceVersion },
    type: isWarning ? 'Warning' : 'Normal',
    reason,
    message: message.slice(0, MAX_MESSAGE_LENGTH),
    source: { component: 'workflow-controller' },
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
  return event;
}
