// Under `templateReferencing`, a workflow may choose an approved template but not change what it may do.
import { isRecord } from '../model/json';
import type { WorkflowSpec } from '../model/manifest';
import type { Fault, Path } from './fault';

/** Listed by what is allowed, so that a field which Argo adds later is refused until somebody has looked at it. */
const OPEN_FIELDS: readonly (keyof WorkflowSpec)[] = [
  'workflowTemplateRef',
  'arguments',
  'entrypoint',
  'shutdown',
  'suspend',
  'activeDeadlineSeconds',
  'priority',
  'ttlStrategy',
  'podGC',
  'volumeClaimGC',
  'archiveLogs',
  'workflowMetadata',
  'metrics',
  'artifactGC',
];
const OPEN_ARTIFACT_GC_FIELDS = ['strategy', 'forceFinalizerRemoval'];

function closedPaths(value: unknown, open: readonly string[], at: Path): Path[] {
  const isSet = ([, each]: [string, unknown]): boolean => each != null && each !== '';
  const keys = Object.entries(isRecord(value) ? value : {})
    .filter(isSet)
    .map(([key]) => key);
  return keys.filter((key) => !open.includes(key)).map((key) => [...at, key]);
}

export function restrictionFaults(spec: WorkflowSpec): Fault[] {
  if (!spec.workflowTemplateRef) {
    const message = 'workflows must use workflowTemplateRef to be executed when the controller is in reference mode';
    return [{ severity: 'error', message, path: ['spec'] }];
  }
  const paths = [
    ...closedPaths(spec, OPEN_FIELDS, ['spec']),
    ...closedPaths(spec.artifactGC, OPEN_ARTIFACT_GC_FIELDS, ['spec', 'artifactGC']),
  ];
  const message = 'is not permitted under templateReferencing, since it would override the template';
  return paths.map((path) => ({ severity: 'error', message, path }));
}
