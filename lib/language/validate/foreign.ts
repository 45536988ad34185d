// A repository holds more than Argo Workflows' manifests: Sensors, RBAC, kustomizations and the like.
import { isRecord } from '../../model/json';
import { TEST_KIND } from '../../model/workflow-test';
import { closest } from '../suggest';
import { SHAPES } from './schema/kinds';

export const SKIPPED = 'which Headway does not run';

/** The kind of an object that is some other program's. A kind or apiVersion that is a slip for ours is not. */
export function foreignKindOf(value: unknown): string | undefined {
  if (!isRecord(value)) return undefined;
  const { kind, apiVersion } = value;
  if (typeof kind !== 'string' || typeof apiVersion !== 'string' || kind === 'TaskAction') return undefined;
  const mayBeOurs = !apiVersion.includes('/') || /argo|headway/.test(apiVersion) || kind === TEST_KIND;
  return mayBeOurs && (Object.hasOwn(SHAPES, kind) || closest(kind, Object.keys(SHAPES))) ? undefined : kind;
}
