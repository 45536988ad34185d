import { pathOf } from '@/controller/adapters/kubernetes/client';
import { EVENT } from '@/controller/adapters/kubernetes/kinds';
import { linesOf } from '@/controller/adapters/kubernetes/transport';
import { HeadwayError } from '@/lib/model/errors';
import { authorise } from '../authorise';
import type { Context } from '../context';
import type { Query } from './list-options';

/** The cluster's own Events, passed on as they come. */
export async function watchKubernetesEvents(
  context: Context,
  { namespace, query }: { namespace: string; query: Query },
  signal: AbortSignal,
): Promise<AsyncIterable<object[]>> {
  await authorise(context, { verb: 'watch', resource: EVENT.plural, namespace });
  if (!context.kube) throw new HeadwayError('Unsupported', 'there are no Kubernetes events in local mode');
  const options = ['fieldSelector', 'labelSelector', 'resourceVersion'].map((name) => [
    name,
    query[`listOptions.${name}`],
  ]);
  const request = { path: pathOf(EVENT, { namespace }), query: { ...Object.fromEntries(options), watch: true } };
  const stream = await context.kube.stream({ ...request, silenceMs: 0, signal });
  return eventsIn(linesOf(stream));
}

async function* eventsIn(batches: AsyncIterable<string[]>): AsyncGenerator<object[]> {
  for await (const lines of batches) {
    const frames: { type: string; object: { message?: string } }[] = lines
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    const failure = frames.find(({ type }) => type === 'ERROR');
    if (failure) throw new HeadwayError('Unavailable', failure.object.message ?? 'the cluster ended the watch');
    yield frames.map(({ object }) => object);
  }
}
