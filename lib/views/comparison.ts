import type { Artifact } from '../model/artifact';
import { hasLocation } from '../model/artifact-location';
import { messageOf, sameData } from '../model/json';
import { type RunNode, TOP } from '../model/node';
import { wasPassedOver } from '../model/phases';
import { type Run, specOf } from '../model/run';
import { type Arguments, type Outputs, parameterText } from '../model/template';
import { bodyOf } from './attempts';
import { stepPath } from './names';
import { nodeStatus, type StatusView } from './status';

/** Durations differ by chance; these bounds keep that out of the list. */
const NOTABLE_MS = 2000;
const NOTABLE_RATIO = 1.25;
const NODES_PER_PAUSE = 2000;

/** A side is absent where that run has no such value. */
export interface Difference {
  readonly name: string;
  readonly before?: string;
  readonly after?: string;
}

export interface StepSide {
  readonly status: StatusView;
  readonly durationMs?: number;
}

export interface StepComparison {
  /** In the later run. */
  readonly nodeId?: string;
  readonly label: string;
  readonly before?: StepSide;
  readonly after?: StepSide;
  readonly inputs: readonly Difference[];
  readonly outputs: readonly Difference[];
  /** Artifacts of which it is not known whether they differ. */
  readonly uncompared: readonly { readonly name: string; readonly reason: string }[];
}

/** A line for each file of an artifact, which changes with that file's content. Throws if it cannot be read. */
export type ListArtifact = (run: Run, artifact: Artifact) => Promise<string>;

/** Lets other work go on, in the comparison of large runs. */
type Pause = () => Promise<void>;

export interface Comparison {
  readonly parameters: readonly Difference[];
  /** Only those that differ. */
  readonly steps: readonly StepComparison[];
  readonly sameSteps: number;
}

/** Steps are paired by their place in the workflow, and a loop's items by their number, whatever their values. */
export async function compareRuns(before: Run, after: Run, list: ListArtifact, pause?: Pause): Promise<Comparison> {
  const [earlier, later] = [await stepsByPlace(before, pause), await stepsByPlace(after, pause)];
  const isOver = after.status.finishedMs !== undefined;
  const steps: StepComparison[] = [];
  const dropped = isOver ? [...earlier.keys()].filter((place) => !later.has(place)) : [];
  for (const place of [...later.keys(), ...dropped]) {
    if (steps.length % NODES_PER_PAUSE === 0) await pause?.();
    const [old, now] = [earlier.get(place), later.get(place)];
    const [was, is] = [old && bodyOf(before.nodes, old), now && bodyOf(after.nodes, now)];
    const uncompared: { name: string; reason: string }[] = [];
    const compare = async (side: 'inputs' | 'outputs'): Promise<Difference[]> => {
      if (!was || !is || (side === 'outputs' && is.finishedMs === undefined)) return [];
      const found = differences(was[side], is[side]);
      for (const [name, first, second] of artifactPairs(was[side], is[side])) {
        try {
          const sides = { before: first && (await list(before, first)), after: second && (await list(after, second)) };
          if (sides.before !== sides.after) found.push({ name: `${name} (artifact)`, ...sides });
        } catch (error) {
          uncompared.push({ name, reason: messageOf(error) });
        }
      }
      return found;
    };
    steps.push({
      nodeId: now?.id,
      label: (now && stepPath(after.nodes, now)) ?? (old && stepPath(before.nodes, old)) ?? place,
      before: old && sideOf(old),
      after: now && sideOf(now),
      inputs: await compare('inputs'),
      outputs: await compare('outputs'),
      uncompared,
    });
  }
  const differing = steps.filter(differs);
  return {
    parameters: differences(specOf(before).arguments, specOf(after).arguments),
    steps: differing,
    sameSteps: steps.length - differing.length,
  };
}

/** Those that are not one and the same stored thing. Archived logs always differ, and are left out. */
function artifactPairs(before: Arguments = {}, after: Arguments = {}): [string, Artifact?, Artifact?][] {
  const named = ({ artifacts = [] }: Arguments): Map<string, Artifact> =>
    new Map(
      artifacts
        .filter((each) => hasLocation(each) && (each.path || !each.name.endsWith('-logs')))
        .map((each) => [each.name, each]),
    );
  const [was, is] = [named(before), named(after)];
  return [...new Set([...is.keys(), ...was.keys()])]
    .filter((name) => !sameData(was.get(name), is.get(name)))
    .map((name) => [name, was.get(name), is.get(name)]);
}

async function stepsByPlace({ nodes, metadata }: Run, pause?: Pause): Promise<Map<string, RunNode>> {
  const placeOf = (node: RunNode): string =>
    node.name
      .slice(metadata.name.length)
      .replace(/\(\d+\)/g, '')
      .replace(/\((\d+):[^)]*\)/g, '($1)');
  const steps = new Map<string, RunNode>();
  let seen = 0;
  for (const node of nodes.descendants(TOP)) {
    if (++seen % NODES_PER_PAUSE === 0) await pause?.();
    if (node.role !== 'attempt' && node.type !== 'StepGroup' && nodes.tally(bodyOf(nodes, node).id).children.all === 0)
      steps.set(placeOf(node), node);
  }
  return steps;
}

function sideOf(node: RunNode): StepSide {
  const ran = node.finishedMs !== undefined && !wasPassedOver(node.phase);
  return { status: nodeStatus(node), durationMs: ran ? node.finishedMs - node.startedMs : undefined };
}

function differs({ before, after, inputs, outputs, uncompared }: StepComparison): boolean {
  if (!before || !after || inputs.length + outputs.length + uncompared.length > 0) return true;
  if (after.status.status === 'running' || after.status.status === 'waiting') return false;
  if (before.status.status !== after.status.status) return true;
  if (before.durationMs === undefined || after.durationMs === undefined) return false;
  const [short, long] = [Math.min(before.durationMs, after.durationMs), Math.max(before.durationMs, after.durationMs)];
  return long - short >= NOTABLE_MS && long >= short * NOTABLE_RATIO;
}

function differences(before: Arguments | undefined, after: Arguments | undefined): Difference[] {
  const [was, is] = [valuesOf(before), valuesOf(after)];
  return [...new Set([...is.keys(), ...was.keys()])]
    .map((name) => ({ name, before: was.get(name), after: is.get(name) }))
    .filter((each) => each.before !== each.after);
}

function valuesOf({ parameters = [], result }: Outputs = {}): Map<string, string> {
  const values = new Map(parameters.map(({ name, value }) => [name, parameterText(value ?? '')]));
  return result === undefined ? values : values.set('result', result);
}
