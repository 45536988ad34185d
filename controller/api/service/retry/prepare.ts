// Works out a retry. Its preview and the retry itself both come from here.
import { sha256 } from '@/controller/base/digest';
import { inSlices } from '@/controller/base/slices';
import { continuing, intervene, type Provisional, planningRetry, retrying } from '@/controller/engine/actions';
import { retriedSpec } from '@/controller/engine/actions/retry';
import { digestOf } from '@/controller/engine/digest';
import type { DecisionContext } from '@/controller/engine/types';
import { withReferences } from '@/controller/reconcilers/workflow/references';
import { engineSettings } from '@/controller/reconcilers/workflow/settings';
import { collect, type Work } from '@/lib/base/work';
import { HeadwayError } from '@/lib/model/errors';
import type { Workflow, WorkflowSpec } from '@/lib/model/manifest';
import type { NodeId } from '@/lib/model/node';
import { hasEnded, isFailure } from '@/lib/model/phases';
import type { PlannedStep, RetryPreview, RetryRequest, TemplateChange } from '@/lib/model/retry';
import type { Run, RunPatch } from '@/lib/model/run';
import { stepPath } from '@/lib/views/names';
import { Outline } from '@/lib/views/outline';
import { unreachedItems } from '@/lib/views/retry-preview';
import { admit, templatesFor } from '../admission/admit';
import { refuseUnknownParameters } from '../admission/unknown-parameters';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { retryLimits } from '../runs';
import { templateChanges } from './changes';
import { newSpecFor, workflowOf } from './new-spec';

export interface PreparedRetry {
  readonly patch: RunPatch;
  readonly preview: RetryPreview;
}

function* prepared(
  patch: RunPatch,
  steps: readonly PlannedStep[],
  changes: readonly TemplateChange[] = [],
): Work<PreparedRetry> {
  const idsOf = (wanted: PlannedStep['action']): Work<NodeId[]> =>
    collect(steps, ({ action, id }) => (action === wanted ? id : undefined));
  const [rerun, follow, kept] = [yield* idsOf('rerun'), yield* idsOf('follow'), (yield* idsOf('keep')).length];
  // The wording of a fault may hold a time or a random value.
  const outline = yield* collect(steps, ({ step, action }) => JSON.stringify([step, action]));
  const id = digestOf([patch.before.status.epoch, sha256(outline.join(), 32), changes]);
  return { patch, preview: { id, steps, changes, rerun, follow, kept } };
}

function* argoRetry(context: Context, run: Run, request: RetryRequest): Work<PreparedRetry> {
  const { nodes } = run;
  const options = { ...request, ...retryLimits(context) };
  const { rerun, follow, kept } = yield* planningRetry(run, options);
  const listed = (ids: readonly NodeId[], action: PlannedStep['action']): Work<PlannedStep[]> =>
    collect(nodes.pick(ids), (node) => {
      const cause = node.interrupted ? 'it was stopped' : isFailure(node.phase) ? 'it failed' : 'it was selected';
      return { step: stepPath(nodes, node), id: node.id, action, reason: action === 'rerun' ? cause : undefined };
    });
  const unreached = unreachedItems(new Outline(run)).map(
    ({ label }): PlannedStep => ({ step: label, action: 'follow' }),
  );
  yield;
  const steps = (yield* listed(rerun, 'rerun')).concat(
    yield* listed(follow, 'follow'),
    unreached,
    yield* listed(kept, 'keep'),
  );
  return yield* prepared(yield* retrying(run, options, context.clock.now()), steps);
}

async function inEngine<T>(
  context: Context,
  act: (decisionContext: DecisionContext) => Provisional<T> | Promise<Provisional<T>>,
): Promise<T> {
  const settings = engineSettings(context);
  const { result } = await withReferences(context.store.objects, (references) => act({ settings, references }));
  return result as T;
}

/** These go beyond what Argo's retry does, and their previews tell of stored templates and ConfigMaps. */
async function checkMayContinue(context: Context, { metadata }: Run, request: RetryRequest): Promise<void> {
  const { namespace, name } = metadata;
  await authorise(context, { verb: 'update', resource: 'workflows', namespace, name });
  if (request.edit !== undefined) await authorise(context, { verb: 'create', resource: 'workflows', namespace });
  if (context.mode === 'attach')
    throw new HeadwayError('Unsupported', "Argo's controller runs this workflow, and can only retry it as it is");
  const restriction = context.config.workflowRestrictions?.templateReferencing;
  if (restriction && (request.edit !== undefined || request.inputs?.length || request.skip?.length)) {
    throw new HeadwayError(
      'Forbidden',
      `with templateReferencing: ${restriction} a run does what its template says, so no step can be edited or skipped`,
    );
  }
}

async function checkSpec(
  context: Context,
  run: Run,
  spec: WorkflowSpec,
  parameters: readonly string[] = [],
): Promise<void> {
  const workflow = workflowOf(run, spec);
  const templates = await templatesFor(context, workflow, { namespace: run.metadata.namespace });
  refuseUnknownParameters(parameters, [{ workflow, templates }], context.config.workflowDefaults?.spec);
  await admit(context, workflowOf(run, retriedSpec({ ...run, spec, frozen: {} }, parameters).spec));
}

/** `given` is a whole new spec, in place of what the request would make. */
export async function prepareRetry(
  context: Context,
  run: Run,
  request: RetryRequest,
  given?: WorkflowSpec,
): Promise<PreparedRetry> {
  const { currentTemplates, edit, inputs = [], skip = [], restart = [], parameters = [] } = request;
  const isRenewed = Boolean(given) || currentTemplates || edit !== undefined;
  const checksParameters = parameters.length > 0 && context.mode !== 'attach' && run.nodes.size > 0;
  if (!isRenewed && !checksParameters && inputs.length + skip.length + restart.length === 0)
    return inSlices(argoRetry(context, run, request));

  await checkMayContinue(context, run, request);
  const signature = { by: context.caller.name, atMs: context.clock.now() };
  const isUnderWay = !hasEnded(run.status.phase) && !isRenewed && inputs.length + parameters.length === 0;
  if (isUnderWay || restart.length > 0) {
    if (!isUnderWay && !hasEnded(run.status.phase))
      throw new HeadwayError('Invalid', 'while a run is under way, its steps can only be skipped or restarted');
    const { patch, steps } = await inEngine(context, (engine) => intervene(run, request, signature, engine));
    return inSlices(prepared(patch, steps));
  }
  const spec = given ?? (await newSpecFor(context, run, request));
  if (spec) await checkSpec(context, run, spec, parameters);
  else
    refuseUnknownParameters(parameters, [
      { workflow: workflowOf(run, run.frozen.spec ?? run.spec), templates: frozenOf(run) },
    ]);
  const { patch, steps } = await inEngine(context, (engine) =>
    inSlices(continuing(run, { ...request, spec }, signature, engine)),
  );
  return inSlices(prepared(patch, steps, templateChanges({ ...run, ...retriedSpec(run, parameters) }, patch.after)));
}

/** Every stored template that the run has copied, as one. */
function frozenOf({ frozen }: Run): () => Workflow {
  return () => ({ metadata: {}, spec: { templates: Object.values(frozen.templates ?? {}) } });
}
