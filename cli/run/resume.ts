import type { Context } from '@/controller/api/service/context';
import type { PreparedRetry } from '@/controller/api/service/retry/prepare';
import { NOTHING_CHANGED } from '@/controller/engine/actions';
import type { RunStore } from '@/controller/ports/store';
import { messageOf } from '@/lib/model/json';
import { ANNOTATION } from '@/lib/model/labels';
import type { Workflow } from '@/lib/model/manifest';
import type { ObjectMeta } from '@/lib/model/objects';
import type { Run } from '@/lib/model/run';
import { parameterText } from '@/lib/model/template';
import type { Input } from '../input';

const PAGE_SIZE = 50;

/** Notes which parameters came from the command line: those outlast an edit of the files. */
export function withGivenParameters<Meta extends ObjectMeta>(metadata: Meta, assignments: readonly string[]): Meta {
  const parameters = [...new Set(assignments.map((each) => each.split('=', 1).join()))];
  return {
    ...metadata,
    annotations: { ...metadata.annotations, [ANNOTATION.runOptions]: JSON.stringify({ parameters }) },
  };
}

/** Of a run that a server started it is not known which were given, so all stay. */
export function givenParameters({ metadata, spec }: Run, inputs: readonly Input[]): string[] {
  const given: string[] | undefined = JSON.parse(metadata.annotations?.[ANNOTATION.runOptions] ?? '{}').parameters;
  // One that the files no longer mention would be refused as unknown.
  const words = new Set(JSON.stringify(inputs.map(({ documents }) => documents)).match(/[\w-]+/g));
  return (spec.arguments?.parameters ?? [])
    .filter(({ name, value }) => value !== undefined && (given?.includes(name) ?? true) && words.has(name))
    .map(({ name, value }) => `${name}=${parameterText(value ?? '')}`);
}

export async function lastRunOf(
  runs: RunStore,
  { namespace, name, generateName }: { namespace: string; name?: string; generateName?: string },
): Promise<Run | undefined> {
  if (name) return runs.get({ namespace, name });
  let cursor: string | undefined;
  do {
    const page = await runs.list({ namespaces: [namespace], namePrefix: generateName, limit: PAGE_SIZE, cursor });
    for (const summary of page.runs) {
      const run = await runs.get(summary);
      if (run?.metadata.generateName === generateName) return run;
    }
    cursor = page.next;
  } while (cursor);
  return undefined;
}

/** Nothing if the run has succeeded and the files ask for nothing new. */
export async function prepareResume(
  context: Context,
  last: Run,
  { metadata, spec }: Workflow,
): Promise<PreparedRetry | undefined> {
  const { prepareRetry } = await import('@/controller/api/service/retry/prepare');
  return prepareRetry(context, last, {}, spec).then(
    ({ patch, preview }) => {
      const after = {
        ...patch.after,
        metadata: {
          ...patch.after.metadata,
          annotations: { ...patch.after.metadata.annotations, ...metadata.annotations },
        },
      };
      return { preview, patch: { ...patch, after } };
    },
    (error: unknown) => (messageOf(error) === NOTHING_CHANGED ? undefined : Promise.reject(error)),
  );
}
