// In local mode the server calls plugins that somebody else keeps running.

import type { LocalPlugins } from '@/controller/config/plugins';
import { runPlugin } from '../plugin/run';
import { taskOf } from '../plugin/task';
import type { RunServerStep } from '../server/step';

/** After a restart the plugin is called again, as it is after a `requeue`. */
export function pluginStep(configured: LocalPlugins = {}): RunServerStep {
  const plugins = Object.entries(configured).map(([name, address]) => ({ name, ...address }));
  return async (step, context) => {
    if (plugins.length === 0)
      throw new Error("there is no plugin to call: give a plugin's address in the local.plugins setting");
    return runPlugin(taskOf(step, plugins), context);
  };
}
