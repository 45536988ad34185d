import { HeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import type { KubeObject } from '@/lib/model/objects';
import type { Caller, Context } from '../context';

/** Refuses a manifest that has faults, and gives its warnings. */
export async function admit(
  _context: Context,
  _caller: Caller,
  manifest: KubeObject & { spec?: unknown },
  _options: { submitting?: boolean } = {},
): Promise<string[]> {
  if (!isRecord(manifest.spec)) throw new HeadwayError('Invalid', 'spec: expected a map');
  return [];
}
