import type { ObjectMeta } from '../../model/objects';
import { quoted } from '../errors';
import type { Place, Severity } from './place';

interface NameRule {
  pattern: RegExp;
  demand: string;
}

export const FIELD_NAME: NameRule = {
  pattern: /^[a-zA-Z0-9][-a-zA-Z0-9]{0,127}$/,
  demand: "at most 128 letters, digits and '-', starting with a letter or digit",
};
export const VALUE_NAME: NameRule = { pattern: /^[-\w]+$/, demand: "letters, digits, '_' and '-'" };
export const METRIC_NAME: NameRule = {
  pattern: /^[a-zA-Z_]\w*$/,
  demand: "letters, digits and '_', not starting with a digit",
};
export const DATA_KEY: NameRule = {
  pattern: /^(?!\.\.|\.$)[-.\w]{1,253}$/,
  demand: "letters, digits, '-', '_' and '.'",
};
const OBJECT_NAME: NameRule = {
  pattern: /^(?=.{1,253}$)[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)*$/,
  demand: "lower-case letters, digits, '-' and '.', starting and ending with a letter or digit",
};
const NAMESPACE: NameRule = {
  pattern: /^[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?$/,
  demand: "at most 63 lower-case letters, digits and '-', starting and ending with a letter or digit",
};
const LABEL_VALUE: NameRule = {
  pattern: /^(?:[a-zA-Z0-9](?:[-.\w]{0,61}[a-zA-Z0-9])?)?$/,
  demand: "at most 63 letters, digits, '-', '_' and '.', starting and ending with a letter or digit",
};
const LABEL_KEY: NameRule = {
  pattern: /^(?:[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?\/)?[a-zA-Z0-9](?:[-.\w]{0,61}[a-zA-Z0-9])?$/,
  demand: `${LABEL_VALUE.demand}, after an optional domain and '/'`,
};

/** `tested` is the name as it will be once it is completed, where that differs. */
export function checkName(name: string, rule: NameRule, at: Place, tested = name): void {
  if (!rule.pattern.test(tested)) at.error(`${quoted(name)} is invalid: it must be ${rule.demand}`);
}

/** A name that is filled in as the workflow runs is judged by the rest of it. */
export function withoutTags(name: string): string {
  if (!name.includes('}}')) return name;
  return name.replace(/\{\{.{0,1000}?\}\}/g, 'x');
}

/** For the names that nothing fills in. */
export function asWritten(name: string): string {
  return name;
}

/** Each name must be well formed, and unique in its list. */
export function checkNames(
  elements: readonly (readonly [{ name?: string }, Place])[],
  rule: NameRule,
  completed = withoutTags,
): void {
  const seen = new Set<string>();
  for (const [{ name }, at] of elements) {
    if (!name) at.error("'name' is required");
    else if (seen.has(name)) at.in('name').error(`the name ${quoted(name)} is not unique`);
    else checkName(name, rule, at.in('name'), completed(name));
    seen.add(name ?? '');
  }
}

export function checkLabels(labels: ObjectMeta['labels'], at: Place): void {
  for (const [key, value] of Object.entries(labels ?? {})) {
    checkName(key, LABEL_KEY, at.in(key));
    checkName(value, LABEL_VALUE, at.in(key));
  }
}

/** What Kubernetes asks of any object, and Argo of the length of its name. */
export function checkMetadata(metadata: ObjectMeta, longestName: number, at: Place, unnamed: Severity): void {
  const { name, generateName, namespace, labels, annotations = {} } = metadata;
  if (name && name.length > longestName) {
    at.in('name').error(`the name must not be more than ${longestName} characters long (it has ${name.length})`);
  } else if (name) checkName(name, OBJECT_NAME, at.in('name'));
  else if (generateName) checkName(generateName, OBJECT_NAME, at.in('generateName'), `${generateName}x`);
  else at.report(unnamed, "'name' or 'generateName' is required");
  if (namespace) checkName(namespace, NAMESPACE, at.in('namespace'));
  checkLabels(labels, at.in('labels'));
  for (const key of Object.keys(annotations)) checkName(key, LABEL_KEY, at.in('annotations', key), key.toLowerCase());
}
