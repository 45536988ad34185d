import { isRecord } from '../../model/json';
import type { WorkflowSpec } from '../../model/manifest';
import { missingPluginFields } from '../../model/plugins';
import type { Template } from '../../model/template';
import type { Place } from './place';

export function checkPlugin(template: Template, at: Place): void {
  if (!isRecord(template.plugin) || Object.keys(template.plugin).length !== 1) {
    at.in('plugin').error("this must be a map with exactly one key, as in 'slack: {}'");
  }
  if (template.podResources) at.in('podResources').error('a plugin template does not support podResources');
  for (const field of ['initContainers', 'sidecars'] as const) {
    if (template[field]?.length) at.in(field).report('warning', 'this has no effect in a plugin template');
  }
}

export function checkExecutorPlugins({ executorPlugins }: WorkflowSpec, at: Place): void {
  for (const [{ metadata, spec }, place] of at.each('executorPlugins', executorPlugins)) {
    if (!metadata?.name) place.in('metadata').error("'name' is required");
    const container = spec?.sidecar?.container;
    const missing = container ? missingPluginFields(container) : [];
    if (missing.length > 0) place.in('spec', 'sidecar', 'container').error(`a plugin needs ${missing.join(', ')}`);
  }
}
