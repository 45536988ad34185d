import * as z from 'zod';
import type { Consent } from '@/controller/ports/consent';
import type { RuntimeStatus, StorageUsage } from '@/lib/api/settings';
import { HeadwayError } from '@/lib/model/errors';
import { authorise } from './authorise';
import type { Context } from './context';
import { parseRequest } from './request';

const CHOICE_SCHEMA = z.object({ runtime: z.string().optional() });

function consentOf({ consent }: Context): Consent {
  if (!consent) throw new HeadwayError('Unsupported', 'on a cluster, steps run as pods');
  return consent;
}

export async function getRuntime(context: Context): Promise<RuntimeStatus> {
  await authorise(context, { verb: 'list', resource: 'workflows', namespace: '' });
  return consentOf(context).status;
}

/** A body without a runtime withdraws the choice. */
export async function chooseRuntime(context: Context, body: unknown): Promise<RuntimeStatus> {
  await authorise(context, { verb: 'create', resource: 'workflows', namespace: '' });
  const { runtime } = parseRequest(CHOICE_SCHEMA, body);
  const consent = consentOf(context);
  await consent.choose(runtime);
  context.log.info({ actor: context.caller.name, action: 'ChooseRuntime', runtime: runtime ?? 'none' }, 'audit');
  return consent.status;
}

export async function getStorage(context: Context, signal: AbortSignal): Promise<StorageUsage> {
  const { config, dataFolder } = context;
  await authorise(context, { verb: 'list', resource: 'workflows', namespace: config.namespace ?? '' });
  const { persistence, retention } = config;
  return {
    path: dataFolder.path,
    bytes: await dataFolder.measure(signal),
    inPostgres: dataFolder.isHistoryInPostgres === true,
    limits: {
      archiveTtlMs: persistence?.archiveTTL || undefined,
      maxAgeMs: retention?.maxAge || undefined,
      maxRuns: retention?.maxRuns,
    },
  };
}
