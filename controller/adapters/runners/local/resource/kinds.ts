import { HeadwayError } from '@/lib/model/errors';
import {
  CLUSTER_WORKFLOW_TEMPLATE,
  CONFIG_MAP,
  CRON_WORKFLOW,
  type Kind,
  SECRET,
  WORKFLOW_EVENT_BINDING,
  WORKFLOW_TEMPLATE,
} from '@/lib/model/kinds';
import { WORKFLOW } from '../../../kubernetes/kinds';
import { VOLUME_CLAIM } from '../../../kubernetes/pod-kinds';

/** Each with kubectl's short names for it. */
const KINDS: ReadonlyMap<Kind, readonly string[]> = new Map<Kind, string[]>([
  [WORKFLOW, ['wf']],
  [WORKFLOW_TEMPLATE, ['wftmpl']],
  [CLUSTER_WORKFLOW_TEMPLATE, ['cwft', 'clusterwftmpl']],
  [CRON_WORKFLOW, ['cwf', 'cronwf']],
  [WORKFLOW_EVENT_BINDING, ['wfeb']],
  [CONFIG_MAP, ['cm']],
  [SECRET, []],
  [VOLUME_CLAIM, ['pvc']],
]);

function needsCluster(what: string): HeadwayError {
  const known = [...KINDS.keys()].map(({ kind }) => kind).join(', ');
  return new HeadwayError('Unsupported', `${what} needs a cluster; local mode has only these kinds: ${known}`);
}

export async function kindOfManifest(apiVersion: string, kind: string): Promise<Kind> {
  const found = [...KINDS.keys()].find((each) => each.kind === kind && each.apiVersion === apiVersion);
  if (found) return found;
  throw needsCluster(`the kind ${kind} in ${apiVersion}`);
}

export async function kindOfType(type: string): Promise<Kind> {
  const word = type.toLowerCase().replace(/\.(?:v1|(?:v1alpha1\.)?argoproj(?:\.io)?)$/, '');
  const found = [...KINDS].find(([{ kind, plural }, short]) => [kind.toLowerCase(), plural, ...short].includes(word));
  if (found) return found[0];
  throw needsCluster(`the resource type "${type}"`);
}
