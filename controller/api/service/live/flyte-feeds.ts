import { attemptsOf } from '@/controller/reconcilers/flyte/attempt';
import { type ActionView, type FlyteRunRow, flyteRunRows, viewOf } from '@/lib/flyte/runs';
import { type Action, TASK_ACTION } from '@/lib/flyte/task-action';
import { authorise } from '../authorise';
import { requireFlyte } from '../flyte/access';
import { rightTo } from '../objects';
import { parseRequest } from '../request';
import { KEY_SCHEMA } from '../visible-run';
import { filterByListAccess } from './list-access';
import { valueFeed } from './value-feed';

export const flyteRunsFeed = valueFeed<Record<string, FlyteRunRow>>(async (request, { changed, closeWith }) => {
  const { objects } = request.context.store;
  requireFlyte(request.context);
  closeWith(await objects.watch(TASK_ACTION, changed));
  const namespaceOf = ({ metadata }: Action): string => metadata.namespace;
  return async () =>
    flyteRunRows(
      await filterByListAccess(request.context, TASK_ACTION.plural, await objects.list(TASK_ACTION), namespaceOf),
    );
});

export const flyteRunFeed = valueFeed<Record<string, ActionView>>(async (request, { changed, closeWith }) => {
  const { context } = request;
  const { namespace, name } = parseRequest(KEY_SCHEMA, request.params);
  requireFlyte(context);
  await authorise(context, rightTo('list', TASK_ACTION, { namespace }));
  // The protobuf bindings are loaded only where Flyte is in use.
  const { questionOf, signalOf } = await import('@/controller/reconcilers/flyte/signal');
  const isOurs = ({ metadata, spec }: Action): boolean => metadata.namespace === namespace && spec.runName === name;
  const fullView = (action: Action): ActionView => ({
    ...viewOf(action),
    tries: attemptsOf(action).map(({ nodeId, epoch }) => ({ nodeId, epoch })),
    question: questionOf(action),
    signal: signalOf(action),
  });
  closeWith(await context.store.objects.watch(TASK_ACTION, ({ object }) => isOurs(object) && changed()));
  return async () => {
    const actions = (await context.store.objects.list(TASK_ACTION, { namespace })).filter(isOurs);
    return Object.fromEntries(actions.map((action) => [action.metadata.name, fullView(action)]));
  };
});
