import type { Intervention } from '@/lib/model/intervention';
import type { RunNode } from '@/lib/model/node';

/** A node with these interventions on record, and the input values that they gave. */
export function withEditedInputs(node: RunNode, interventions: readonly Intervention[] = []): RunNode {
  const edits = interventions.flatMap((each) => (each.action === 'edit' ? each.inputs : []));
  if (edits.length === 0) return node;
  const parameters = node.inputs?.parameters?.map((input) => ({
    ...input,
    value: edits.findLast(({ name }) => name === input.name)?.to ?? input.value,
  }));
  return { ...node, inputs: { ...node.inputs, parameters }, interventions };
}
