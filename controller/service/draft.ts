import { loadAll } from 'js-yaml';
import { z } from 'zod';
import type { Draft } from '@/lib/api/draft';
import { messageOf } from '@/lib/model/json';
import type { Workflow } from '@/lib/model/manifest';
import { blueprintOf } from './blueprint';
import type { Caller, Context } from './context';
import { parseRequest } from './request';

const DRAFT_SCHEMA = z.object({ text: z.string(), namespace: z.string() });

export async function checkDraft(context: Context, caller: Caller, request: unknown): Promise<Draft> {
  const { text, namespace } = parseRequest(DRAFT_SCHEMA, request);
  try {
    const manifests = loadAll(text, null, { json: true }) as Workflow[];
    const spec = manifests.at(-1)?.spec;
    return {
      faults: [],
      objects: [],
      blueprint: spec && (await blueprintOf(context, caller, namespace, spec, manifests)),
    };
  } catch (error) {
    return { faults: [{ severity: 'error', message: messageOf(error) }], objects: [] };
  }
}
