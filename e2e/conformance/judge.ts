import { fnv32a } from '@/lib/model/names';
import { hasEnded, wasPassedOver } from '@/lib/model/phases';
import type { Parameter } from '@/lib/model/template';
import { nodeCalled, nodesOf, type ServedWorkflow } from '@/testing/product/client';
import type { Expectation, OneOf, TreeNode } from './cases';

type Tree = Readonly<Record<string, TreeNode>>;

export function accepts(wanted: OneOf, found: string | undefined): boolean {
  return found !== undefined && [wanted].flat().includes(found);
}

/** Every way in which an ended workflow differs from what was expected. */
export function* faultsOf(expected: Expectation, workflow: ServedWorkflow): Generator<string> {
  const { phase, message = '', progress } = workflow.status ?? {};
  if (!accepts(expected.phase, phase)) yield `ended ${phase} (${message}), not ${String(expected.phase)}`;
  if (expected.message && !new RegExp(expected.message).test(message)) {
    yield `message "${message}" lacks /${expected.message}/`;
  }
  if (expected.progress) yield* difference('progress', progress, expected.progress);
  yield* faultsOfAnyRun(workflow);
  yield* nodeFaults(expected, workflow);
  if (expected.tree) yield* treeFaults(expected.tree, treeOf(workflow));
}

function* difference(label: string, found: unknown, wanted: unknown): Generator<string> {
  const [is, should] = [JSON.stringify(found), JSON.stringify(wanted)];
  if (is !== should) yield `${label} is ${is}, not ${should}`;
}

function* faultsOfAnyRun(workflow: ServedWorkflow): Generator<string> {
  const { name } = workflow.metadata;
  for (const node of nodesOf(workflow)) {
    if (!hasEnded(node.phase ?? 'Pending')) yield `${node.displayName} is left ${node.phase}`;
    yield* difference(`the id of ${node.name}`, node.id, node.name === name ? name : `${name}-${fnv32a(node.name)}`);
  }
}

function* nodeFaults(expected: Expectation, workflow: ServedWorkflow): Generator<string> {
  for (const [name, wanted] of Object.entries(expected.nodes ?? {})) {
    const phase = nodeCalled(workflow, name)?.phase;
    if (!accepts(wanted, phase)) yield `${name} is ${phase ?? 'absent'}, not ${String(wanted)}`;
  }
  for (const name of expected.absent ?? []) {
    const node = nodeCalled(workflow, name);
    if (node && !wasPassedOver(node.phase ?? 'Pending')) yield `${name} should not have run, and is ${node.phase}`;
  }
  for (const [name, { result, parameters = {} }] of Object.entries(expected.outputs ?? {})) {
    const outputs = nodeCalled(workflow, name)?.outputs;
    if (result !== undefined) yield* difference(`${name}: result`, outputs?.result, result);
    for (const [key, value] of Object.entries(parameters)) {
      yield* difference(`${name}: output ${key}`, valuesOf(outputs?.parameters)[key], value);
    }
  }
}

function valuesOf(parameters: readonly Parameter[] = []): Record<string, unknown> {
  return Object.fromEntries(parameters.map(({ name, value }) => [name, value]));
}

export function treeOf(workflow: ServedWorkflow): Tree {
  const nameOf = (id: string): string => workflow.status?.nodes?.[id]?.name ?? `missing node ${id}`;
  const namesOf = (ids: readonly string[] = []): string[] => [...new Set(ids)].map(nameOf).sort();
  const entries = nodesOf(workflow).map((node) => [
    node.name,
    {
      type: node.type,
      phase: node.phase,
      displayName: node.displayName,
      boundary: node.boundaryID ? nameOf(node.boundaryID) : '',
      children: namesOf(node.children),
      outbound: namesOf(node.outboundNodes),
      inputs: valuesOf(node.inputs?.parameters),
      outputs: valuesOf(node.outputs?.parameters),
      result: node.outputs?.result,
    },
  ]);
  return JSON.parse(JSON.stringify(Object.fromEntries(entries)).replaceAll(workflow.metadata.name, () => '$'));
}

function* treeFaults(wanted: Tree, found: Tree): Generator<string> {
  for (const name of Object.keys(found)) if (!wanted[name]) yield `extra node ${name}`;
  for (const [name, { inputs, outputs, ...fields }] of Object.entries(wanted)) {
    const node = found[name];
    if (!node) {
      yield `no node ${name}`;
      continue;
    }
    for (const [field, value] of Object.entries(fields)) {
      yield* difference(`${name}: ${field}`, node[field as keyof typeof fields], value);
    }
    for (const [key, value] of Object.entries(inputs ?? {})) {
      yield* difference(`${name}: inputs.${key}`, node.inputs?.[key], value);
    }
    for (const [key, value] of Object.entries(outputs ?? {})) {
      yield* difference(`${name}: outputs.${key}`, node.outputs?.[key], value);
    }
  }
}
