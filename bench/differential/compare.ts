import type { Sample } from './generate';
import type { Outcome } from './outcome';

export interface Difference {
  /** What differs, without names and values, so that like differences can be counted and one can be shrunk. */
  readonly kind: string;
  /** The node's name, or nothing for the run. */
  readonly node: string;
  readonly argo: unknown;
  readonly headway: unknown;
}

export interface Comparison {
  readonly sample: Sample;
  readonly argo: Outcome;
  readonly headway: Outcome;
}

const FIELDS = [
  'type',
  'phase',
  'displayName',
  'boundary',
  'inputs',
  'outputs',
  'result',
  'children',
  'outbound',
] as const;

/** What ran comes first, and what follows from it after. */
export function differencesOf({ argo, headway }: Comparison): Difference[] {
  const found: Difference[] = [];
  const compare = (kind: string, node: string, theirs: unknown, ours: unknown): void => {
    if (JSON.stringify(theirs) !== JSON.stringify(ours)) found.push({ kind, node, argo: theirs, headway: ours });
  };
  const phases = `Argo ${argo.phase}, Headway ${headway.phase}`;
  if (argo.phase === 'Refused' || headway.phase === 'Refused') {
    compare(phases, '', argo.phase, headway.phase);
    return found;
  }
  for (const node of new Set(Object.keys({ ...argo.commands, ...headway.commands }))) {
    const [theirs, ours] = [argo.commands[node], headway.commands[node]];
    compare(theirs && ours ? 'command' : `only ${theirs ? 'Argo' : 'Headway'} runs a step`, node, theirs, ours);
  }
  compare(phases, '', argo.phase, headway.phase);
  const names = [...new Set(Object.keys({ ...argo.tree, ...headway.tree }))].sort((a, b) => b.length - a.length);
  for (const field of FIELDS) {
    for (const node of names) {
      const [theirs, ours] = [argo.tree[node], headway.tree[node]];
      if (theirs && ours) compare(`${field} of a ${theirs.type} node`, node, theirs[field], ours[field]);
      else if (field === 'type')
        compare(`only ${theirs ? 'Argo' : 'Headway'} has a node`, node, theirs?.type, ours?.type);
    }
  }
  return found;
}
