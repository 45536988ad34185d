import type { Runner } from '../runner/runner';
import type { Store, Unsubscribe } from '../store/store';
import type { Health } from '../web/gate';
import { WorkflowController } from '../workflows/controller';
import type { Insight } from '../workflows/insight';
import type { Setup } from './backend';
import { Pulse } from './pulse';

/** Every loop that acts on the store. Only one process may run them at a time. */
export interface Controllers {
  readonly insight: Insight;
  readonly health: Health;
  start(): Promise<void>;
  stop(): Promise<void>;
}

export function createControllers({ mode, config, clock, log }: Setup, store: Store, runner: Runner): Controllers {
  const pulse = new Pulse(clock);
  const workflows = new WorkflowController({
    store,
    runner,
    clock,
    log,
    settings: {
      mode,
      workflowDefaults: config.workflowDefaults,
      templateReferencing: config.workflowRestrictions?.templateReferencing,
      parallelism: config.parallelism,
      namespaceParallelism: config.namespaceParallelism,
    },
    onPass: (record) => pulse.record(record),
  });
  let unwatch: Unsubscribe | undefined;
  return {
    insight: workflows.insight,
    health: pulse,
    async start() {
      unwatch = store.runs.watch(({ type, run }) => type === 'created' && !run.status.finishedMs && pulse.expectPass());
      await workflows.start();
    },
    async stop() {
      unwatch?.();
      await workflows.stop();
    },
  };
}
