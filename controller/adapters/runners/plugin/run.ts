// Carries out a plugin template: in its pod on a cluster, and in the server in local mode.

import { type Clock, sleep } from '@/controller/base/clock';
import { type Backoff, backoffMs } from '@/lib/base/backoff';
import { formatDuration } from '@/lib/format/quantities';
import { quoted } from '@/lib/language/errors';
import { messageOf } from '@/lib/model/json';
import { hasEnded } from '@/lib/model/phases';
import { type Outputs, parameterText } from '@/lib/model/template';
import type { StepHold } from '@/lib/model/waits';
import type { ServerStepOutcome } from '../server/step';
import { callPlugin } from './call';
import type { PluginReply } from './reply';
import type { PluginAddress, PluginTask } from './task';

/** How long a step goes without an answer, unless its template has a time limit of its own. */
const SILENCE_LIMIT_MS = 5 * 60_000;
/** The first calls may come before the plugin listens. */
const RETRIES: Backoff = { firstMs: 100, maxMs: 10_000 };
/** For a plugin that has not finished and does not say when to ask again. Argo would never ask. */
const DEFAULT_REQUEUE_MS = 10_000;
const MIN_REQUEUE_MS = 100;

export interface PluginContext {
  readonly clock: Clock;
  readonly signal?: AbortSignal;
  readonly hold: (hold: StepHold) => void;
}

/** The plugin's values win. The declarations add their `globalName`, and stand in for what it left out. */
function withDeclared(given: Outputs, declared: Outputs): Outputs {
  const completed = <T extends { name: string }>(own: readonly T[] = [], written: readonly T[] = []): T[] =>
    own.map((each) => ({ ...written.find(({ name }) => name === each.name), ...each }));
  const fallbacks = (declared.parameters ?? []).flatMap(({ name, value: own, valueFrom }) => {
    const value = own ?? valueFrom?.default;
    return value == null || given.parameters?.some((each) => each.name === name)
      ? []
      : { name, value: parameterText(value) };
  });
  const parameters = completed([...(given.parameters ?? []), ...fallbacks], declared.parameters);
  const artifacts = completed(
    given.artifacts,
    declared.artifacts?.map(({ name, globalName }) => ({ name, globalName })),
  );
  return {
    ...given,
    parameters: parameters.length > 0 ? parameters : undefined,
    artifacts: artifacts.length > 0 ? artifacts : undefined,
  };
}

/** Asks the plugins in turn until one replies. One that is down does not keep the step from another. */
async function firstReply(
  plugins: readonly PluginAddress[],
  task: PluginTask,
  { clock, signal, hold }: PluginContext,
): Promise<[PluginAddress, PluginReply]> {
  const { key, request, hasTimeLimit, unusable = [] } = task;
  const limitMs = hasTimeLimit ? undefined : SILENCE_LIMIT_MS;
  const sinceMs = clock.now();
  /** Those that have not declined, each with what went wrong last. */
  const candidates = new Map(plugins.map((plugin) => [plugin, '']));
  for (let retries = 0; ; retries++) {
    for (const plugin of candidates.keys()) {
      const outcome = await callPlugin(plugin, request, clock, signal).catch((error) => {
        throw new Error(`plugin ${plugin.name}: ${messageOf(error)}`);
      });
      if (outcome.kind === 'replied') return [plugin, outcome.reply];
      if (outcome.kind === 'declined') candidates.delete(plugin);
      else candidates.set(plugin, outcome.reason);
    }
    if (candidates.size === 0) {
      const asked = `no plugin executed the template: ${quoted(key)} was declined by ${namesOf(plugins)}`;
      throw new Error([asked, ...unusable].join('; '));
    }
    const silent = [...candidates].map(([{ name }, reason]) => `${name} (${reason})`).join(', ');
    if (limitMs && clock.now() - sinceMs >= limitMs) {
      throw new Error(`timeout: no answer in ${formatDuration(limitMs)} from plugin ${silent}`);
    }
    hold({
      kind: 'plugin',
      detail: limitMs ? `${silent}; the step fails after ${formatDuration(limitMs)} without one` : silent,
    });
    await sleep(clock, backoffMs(RETRIES, retries), signal);
  }
}

function namesOf(plugins: readonly PluginAddress[]): string {
  return plugins.map(({ name }) => name).join(', ');
}

/** It rejects only when it is stopped. As in Argo, a fault of the plugin is a failure, which `retryStrategy` retries. */
export async function runPlugin(task: PluginTask, context: PluginContext): Promise<ServerStepOutcome> {
  const { clock, signal, hold } = context;
  let { plugins } = task;
  hold({ kind: 'plugin', detail: namesOf(plugins) });
  try {
    for (;;) {
      const [plugin, { phase, message, outputs, requeueMs }] = await firstReply(plugins, task, context);
      if (hasEnded(phase)) return { phase, message, outputs: withDeclared(outputs, task.declared) };
      plugins = [plugin];
      hold({ kind: 'pluginTask', detail: `${plugin.name} says: ${message ?? phase}` });
      await sleep(clock, Math.max(requeueMs ?? DEFAULT_REQUEUE_MS, MIN_REQUEUE_MS), signal);
    }
  } catch (error) {
    signal?.throwIfAborted();
    return { phase: 'Failed', message: messageOf(error) };
  }
}
