// What a person asked of single steps, by the ids that those have in the run that ended.
import { quoted } from '@/lib/language/errors';
import { guidance } from '@/lib/language/suggest';
import type { Intervention, Signature } from '@/lib/model/intervention';
import type { NodeId, RunNode } from '@/lib/model/node';
import type { StringMap } from '@/lib/model/objects';
import { isFailure } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { parameterText } from '@/lib/model/template';
import { withEditedInputs } from '../../edited-inputs';
import { checkEnum } from '../parameters';
import { findSkippable, type Skip } from '../skip';
import { findStep, stepRefusal } from '../steps';

export interface ChoiceOptions {
  readonly skip?: readonly Skip[];
  readonly inputs?: readonly { readonly step: string; readonly values: StringMap }[];
}

export interface Choices {
  readonly signature: Signature;
  readonly skips: ReadonlyMap<NodeId, StringMap>;
  readonly edits: ReadonlyMap<NodeId, StringMap>;
}

function findEditable({ nodes }: Run, wanted: string): RunNode {
  const step = findStep(nodes, wanted, ({ phase }) => isFailure(phase));
  if (!isFailure(step.phase))
    throw stepRefusal(step, `is ${step.phase}; only the inputs of a step that failed can be edited`);
  return step;
}

export function choicesOf(run: Run, { skip = [], inputs = [] }: ChoiceOptions, signature: Signature): Choices {
  const merged = (entries: readonly (readonly [RunNode, StringMap | undefined])[]): Map<NodeId, StringMap> =>
    entries.reduce((map, [{ id }, values]) => map.set(id, { ...map.get(id), ...values }), new Map<NodeId, StringMap>());
  return {
    signature,
    skips: merged(skip.map(({ step, outputs }) => [findSkippable(run.nodes, step), outputs])),
    edits: merged(inputs.map(({ step, values }) => [findEditable(run, step), values])),
  };
}

function editOf(node: RunNode, values: StringMap, signature: Signature): Intervention {
  const parameters = node.inputs?.parameters ?? [];
  const inputs = Object.entries(values).map(([name, to]) => {
    const input = parameters.find((each) => each.name === name);
    const names = parameters.map((each) => each.name);
    if (!input) throw stepRefusal(node, `has no input parameter ${quoted(name)}${guidance(name, names)}`);
    checkEnum(input, to);
    return { name, from: parameterText(input.value ?? ''), to };
  });
  return { ...signature, action: 'edit', inputs };
}

/** An earlier edit stands for as long as the manifest gives the value that it replaced. */
export function withChosenInputs(node: RunNode, old: RunNode | undefined, { edits, signature }: Choices): RunNode {
  const givesStill = ({ name, from }: { name: string; from: string }): boolean =>
    node.inputs?.parameters?.some((input) => input.name === name && input.value === from) === true;
  const standing = (old?.interventions ?? []).filter((each) => each.action === 'edit' && each.inputs.every(givesStill));
  const values = old && edits.get(old.id);
  return withEditedInputs(node, values ? [...standing, editOf(node, values, signature)] : standing);
}
