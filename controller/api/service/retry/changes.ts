import { dumpYaml } from '@/lib/language/yaml/dump';
import { sameData } from '@/lib/model/json';
import type { TemplateChange } from '@/lib/model/retry';
import type { RunHead } from '@/lib/model/run';
import { specOf } from '@/lib/model/run';

/** By a name for people. A stored template's is `library/template`. */
function partsOf(run: RunHead): Map<string, object> {
  const { templates = [], suspend, shutdown, ...settings } = specOf(run);
  const stored = Object.entries(run.frozen.templates ?? {});
  return new Map<string, object>([
    ...templates.map((template) => [template.name ?? '', template] as const),
    ...stored.map(([key, template]) => [key.replace(/^namespaced\//, ''), template] as const),
    ["the workflow's settings", settings],
  ]);
}

/** A stored template that only the first run has may merely not have been reached yet, so it is no change. */
export function templateChanges(before: RunHead, after: RunHead): TemplateChange[] {
  const [was, is] = [partsOf(before), partsOf(after)];
  const yamlOf = (part: object | undefined): string => (part ? dumpYaml(part, { sortKeys: true }) : '');
  return [...new Set([...is.keys(), ...(specOf(before).templates ?? []).map(({ name = '' }) => name)])]
    .filter((name) => !sameData(was.get(name), is.get(name)))
    .map((name) => ({ name, before: yamlOf(was.get(name)), after: yamlOf(is.get(name)) }));
}
