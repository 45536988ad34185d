// Clients recompute node ids and pod names, so these must equal Argo's.
import type { RunNode } from './node';

const POD_NAME_PREFIX_LIMIT = 242;
const encoder = new TextEncoder();

export function fnv32a(text: string): number {
  let hash = 0x811c9dc5;
  for (const byte of encoder.encode(text)) hash = Math.imul(hash ^ byte, 0x01000193);
  return hash >>> 0;
}

export function nodeIdOf(workflowName: string, nodeName: string): string {
  return nodeName === workflowName ? workflowName : `${workflowName}-${fnv32a(nodeName)}`;
}

/** Among 20,000 nodes two names share a 32-bit hash in about one run of twenty. The later one takes another id. */
export function freeNodeId(workflowName: string, nodeName: string, nameOf: (id: string) => string | undefined): string {
  let id = nodeIdOf(workflowName, nodeName);
  for (let clash = 1; (nameOf(id) ?? nodeName) !== nodeName; clash += 1)
    id = nodeIdOf(workflowName, `${nodeName}#${clash}`);
  return id;
}

export function podNameOf(
  workflowName: string,
  node: Pick<RunNode, 'id' | 'templateName' | 'templateRef'>,
  format: string | undefined = 'v2',
): string {
  if (node.id === workflowName || format === 'v1') return node.id;
  const template = node.templateRef?.template ?? node.templateName;
  const prefix = template ? `${workflowName}-${template}` : workflowName;
  return prefix.slice(0, POD_NAME_PREFIX_LIMIT) + node.id.slice(workflowName.length);
}

export function displayNameOf(nodeName: string, boundaryName: string | undefined): string {
  return boundaryName === undefined ? nodeName : nodeName.slice(boundaryName.length).replace(/^(\[\d+\])?\./, '');
}
