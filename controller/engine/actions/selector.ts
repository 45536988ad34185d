import { HeadwayError } from '@/lib/model/errors';
import type { RunNode } from '@/lib/model/node';
import { parameterText } from '@/lib/model/template';

const FIELDS: Readonly<Record<string, (node: RunNode) => string | undefined>> = {
  id: (node) => node.id,
  name: (node) => node.name,
  displayName: (node) => node.displayName,
  templateName: (node) => node.templateName ?? node.templateRef?.template,
  phase: (node) => node.phase,
  'templateRef.name': (node) => node.templateRef?.name,
  'templateRef.template': (node) => node.templateRef?.template,
};

function readerOf(field: string): (node: RunNode) => string | undefined {
  const input = /^inputs\.parameters\.(.+)\.value$/.exec(field)?.[1];
  if (input !== undefined) {
    return (node) => parameterText(node.inputs?.parameters?.find(({ name }) => name === input)?.value ?? '');
  }
  const read = Object.hasOwn(FIELDS, field) ? FIELDS[field] : undefined;
  if (read) return read;
  const known = [...Object.keys(FIELDS), 'inputs.parameters.<name>.value'].join(', ');
  throw new HeadwayError('Invalid', `a node selector cannot test '${field}'; it can test ${known}`);
}

/** Reads `field=value,field!=value`. A backslash lets a value hold a comma or an equals sign. */
export function parseNodeSelector(text: string): (node: RunNode) => boolean {
  const tests = (text.match(/(?:\\.|[^,\\])+/g) ?? []).map((term) => {
    const [, field, operator, escaped] = /^([^!=]+)(!=|==|=)(.*)$/s.exec(term) ?? [];
    if (field === undefined || escaped === undefined) {
      throw new HeadwayError('Invalid', `'${term}' in the node selector should read field=value or field!=value`);
    }
    const read = readerOf(field.trim());
    const value = escaped.replace(/\\([\\,=])/g, '$1');
    return (node: RunNode): boolean => ((read(node) ?? '') === value) === (operator !== '!=');
  });
  if (tests.length === 0) throw new HeadwayError('Invalid', `the node selector '${text}' tests nothing`);
  return (node) => tests.every((test) => test(node));
}
