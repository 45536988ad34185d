import type { Step } from '@/controller/ports/runner';
import { stringifyJson } from '@/lib/model/json-text';
import type { Outputs } from '@/lib/model/template';

export interface PluginAddress {
  readonly name: string;
  readonly url: string;
  /** Holds the bearer token that the plugin expects. */
  readonly tokenFile?: string;
}

/** All that it takes to carry out a plugin step, in the server or in a pod. */
export interface PluginTask {
  /** The one under `plugin`. */
  readonly key: string;
  /** The body of each call. It is text already, so that a long number keeps its digits on the way to a pod. */
  readonly request: string;
  readonly declared: Outputs;
  /** The template says how long the step may take. */
  readonly hasTimeLimit: boolean;
  /** In the order in which they are asked. */
  readonly plugins: readonly PluginAddress[];
  /** Why other plugins were left out, for the message of a step that none of these takes. */
  readonly unusable?: readonly string[];
}

export function taskOf({ attempt, template }: Step, plugins: readonly PluginAddress[]): PluginTask {
  const { name, namespace, uid } = attempt.run;
  // Argo always sends the first three, so plugins read them without looking.
  const { inputs = {}, outputs = {}, metadata = {}, plugin = {} } = template;
  const [key = ''] = Object.keys(plugin);
  return {
    key,
    request: stringifyJson({
      workflow: { metadata: { name, namespace, uid } },
      template: { ...template, inputs, outputs, metadata },
    }),
    declared: outputs,
    hasTimeLimit: Boolean(template.timeout || template.activeDeadlineSeconds),
    // Most plugins are named after their key, and a step should not wait for the others.
    plugins: plugins.toSorted((a, b) => Number(b.name === key) - Number(a.name === key)),
  };
}
