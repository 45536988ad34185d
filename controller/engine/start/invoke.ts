import { FRESH } from '@/lib/base/spread';
import { layered } from '@/lib/language/scope';
import { substituteDeep } from '@/lib/language/tags';
import { ANNOTATION } from '@/lib/model/labels';
import { isBoundary, type RunNode, TOP } from '@/lib/model/node';
import { specOf } from '@/lib/model/run';
import { callsOf, type Invocation, NODE_TYPES, type Template, templateType } from '@/lib/model/template';
import { localScope, type ResolvedTemplate } from '@/lib/model/templates';
import { faultVerdict } from '../fault';
import { MAX_DEPTH, MAX_INPUT_LENGTH, TOO_DEEP } from '../limits';
import type { Pass } from '../pass';
import { inputScope } from '../scope';
import { globalScope } from '../scope/globals';
import { countOfCalls, unlessPlain } from '../step-count';
import { templateFor, templateToStart } from '../templates';
import { NodeFault, type NodeSlot } from '../types';
import { withComputedCalls } from './computed-calls';
import { addNode, addUnrunNode, blankNode } from './create';
import { type Given, withCalleeTags, withInputs } from './inputs';

function bodyNode(pass: Pass, place: NodeSlot, { template, scope }: ResolvedTemplate): RunNode {
  const type = templateType(template);
  if (!type) throw new NodeFault(`template '${template.name}' has no body that Headway can run`);
  const node = blankNode(pass, place, NODE_TYPES[type]);
  if (!isBoundary(node)) return node;
  if ([...pass.nodes.ancestors(node)].filter(isBoundary).length >= MAX_DEPTH) {
    // A recursion that branches would otherwise go on to reach the limit by every path.
    if (!pass.status.halt) {
      pass.setStatus({ halt: 'Depth' });
      pass.wakeAll();
    }
    throw new NodeFault(TOO_DEEP);
  }
  const calls = callsOf(template);
  return { ...node, declared: calls.length, planned: unlessPlain(countOfCalls(pass.run, scope, calls), calls.length) };
}

function withDisplayName(pass: Pass, node: RunNode, { annotations }: Template): RunNode {
  const wanted = annotations?.[ANNOTATION.displayName];
  if (!wanted) return node;
  const scope = layered(inputScope(node), globalScope(pass));
  return { ...node, displayName: substituteDeep(wanted, scope, { ...pass.timeAndRandom(node.name), lenient: true }) };
}

function nodeFor(pass: Pass, wantedPlace: NodeSlot, call: Invocation, given: Given): RunNode {
  if (call.arguments && pass.nodes.tally(TOP).sums.inputLength > MAX_INPUT_LENGTH) {
    const most = `${MAX_INPUT_LENGTH / 1e6} million characters`;
    throw new NodeFault(`a run's input parameters may add up to ${most}; pass large values as artifacts`);
  }
  const names = substituteDeep(
    { template: call.template, templateRef: call.templateRef },
    given.scope,
    pass.timeAndRandom(wantedPlace.name),
  );
  const place = { ...wantedPlace, templateName: names.template || undefined, templateRef: names.templateRef };
  const resolved = templateToStart(pass, place.templateScope ?? localScope(pass.run), {
    ...FRESH,
    ...names,
    inline: call.inline,
  });
  const { template } = resolved;
  const retried = template.retryStrategy ?? specOf(pass.run).retryStrategy;
  const node = retried ? blankNode(pass, place, 'Retry') : bodyNode(pass, place, resolved);
  const isDaemon = template.daemon && !template.steps && !template.dag;
  const bound = withCalleeTags(
    pass,
    withInputs(pass, { ...FRESH, ...node, daemon: isDaemon || undefined }, template, given),
  );
  return withDisplayName(pass, withComputedCalls(pass, pass.withEdits(bound), template), template);
}

/** Starts a template. A call that cannot start becomes a node in Error, so that it shows where it would have run. */
export function invoke(pass: Pass, place: NodeSlot, call: Invocation, scope: Given['scope']): void {
  let node: RunNode;
  try {
    node = nodeFor(pass, place, call, { arguments: call.arguments, scope });
  } catch (error) {
    addUnrunNode(pass, { ...place, templateName: call.template, templateRef: call.templateRef }, faultVerdict(error));
    return;
  }
  addNode(pass, node);
}

export function startAttempt(pass: Pass, retry: RunNode, index: number): void {
  const resolved = templateFor(pass.run, retry);
  const { boundaryId, call, templateName, templateRef, templateScope, daemon, inputs, unfilled } = retry;
  const place = { name: `${retry.name}(${index})`, parentId: retry.id, role: 'attempt', index } as const;
  const node = bodyNode(
    pass,
    { ...FRESH, ...place, boundaryId, call, templateName, templateRef, templateScope },
    resolved,
  );
  addNode(
    pass,
    withComputedCalls(pass, withCalleeTags(pass, { ...FRESH, ...node, daemon, inputs, unfilled }), resolved.template),
  );
}
