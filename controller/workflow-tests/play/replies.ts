// What a runner, or a person, would say of a step that does as its reply tells it.

import { responseFault } from '@/controller/adapters/runners/server/http-verdict';
import type { SetOptions } from '@/controller/engine/actions/suspension';
import type { Step, StepReport } from '@/controller/ports/runner';
import { FRESH } from '@/lib/base/spread';
import { parseDurationMs } from '@/lib/language/duration';
import { quoted } from '@/lib/language/errors';
import type { Path } from '@/lib/language/fault';
import { guidance } from '@/lib/language/suggest';
import type { Artifact } from '@/lib/model/artifact';
import { hasLocation } from '@/lib/model/artifact-location';
import { messageOf } from '@/lib/model/json';
import type { RunNode } from '@/lib/model/node';
import { type HttpTemplate, type Outputs, type Parameter, parameterText } from '@/lib/model/template';
import { FOREVER, type Reply } from '@/lib/model/workflow-test';

export type Result = Omit<StepReport, 'attempt' | 'exists'>;

/** The value of an output that has neither a stub nor a default. An empty one would break every `when` that reads it. */
const UNSTUBBED = 'unstubbed';

/** A reply that the step cannot give. `path` leads from the reply to the field at fault. */
export class UnfitReply extends Error {
  constructor(
    readonly reply: Reply,
    readonly path: Path,
    message: string,
  ) {
    super(message);
  }
}

export function durationMsOf({ duration = 0 }: Reply): number {
  return duration === FOREVER ? Number.POSITIVE_INFINITY : parseDurationMs(duration);
}

function refuseFields(reply: Reply, fields: readonly (keyof Reply)[], reason: string): void {
  const field = fields.find((each) => reply[each] !== undefined);
  if (field) throw new UnfitReply(reply, [field], `${reason}, so it takes no ${quoted(field)}`);
}

function refuseUndeclared(reply: Reply, { displayName }: RunNode, outputs: Outputs = {}): void {
  for (const field of ['parameters', 'artifacts'] as const) {
    const declared = (outputs[field] ?? []).map(({ name }) => name);
    const name = Object.keys(reply[field] ?? {}).find((each) => !declared.includes(each));
    if (name === undefined) continue;
    const message = `${quoted(displayName)} has no output ${field.slice(0, -1)} ${quoted(name)}`;
    throw new UnfitReply(reply, [field, name], message + guidance(name, declared));
  }
}

export function checkFit(reply: Reply, node: RunNode, step?: Step): void {
  const name = quoted(node.displayName);
  refuseUndeclared(reply, node, step ? step.template.outputs : node.outputs);
  if (step) refuseFields(reply, ['approve'], `${name} is not a suspend step`);
  else refuseFields(reply, ['result', 'real'], `${name} is a suspend step`);
  if (!step?.template.http) refuseFields(reply, ['statusCode'], `${name} is not an http step`);
  if (reply.real && step?.template.resource)
    throw new UnfitReply(reply, ['real'], `${name} is a resource step, which cannot run for real in a test`);
}

function own<T>(values: Readonly<Record<string, T>> | undefined, name: string): T | undefined {
  return values && Object.hasOwn(values, name) ? values[name] : undefined;
}

/** A step that fails leaves only what its reply names, and the defaults. */
function outputsOf({ template, captureResult, attempt }: Step, reply: Reply, succeeds: boolean): Outputs {
  const filler = succeeds ? UNSTUBBED : undefined;
  const parameters = template.outputs?.parameters?.flatMap((parameter): Parameter[] => {
    const value = own(reply.parameters, parameter.name) ?? parameter.value ?? parameter.valueFrom?.default ?? filler;
    return value === undefined ? [] : [{ ...parameter, value: parameterText(value) }];
  });
  const artifacts = template.outputs?.artifacts?.flatMap((artifact): Artifact[] => {
    const { name, globalName } = artifact;
    const data = own(reply.artifacts, name);
    if (data !== undefined) return [{ name, globalName, raw: { data } }];
    if (!succeeds) return [];
    return [
      hasLocation(artifact) ? artifact : { name, globalName, s3: { key: `${UNSTUBBED}/${attempt.podName}/${name}` } },
    ];
  });
  const result = reply.result ?? (captureResult ? (filler ?? '') : undefined);
  return { parameters, artifacts, result: result === undefined ? undefined : parameterText(result) };
}

/** The template's own condition judges a response that the reply describes. */
function httpResult(http: HttpTemplate, { statusCode, result, exitCode }: Reply): Result {
  const body = parameterText(result ?? UNSTUBBED);
  try {
    const isDescribed = statusCode !== undefined || result !== undefined;
    const fault = isDescribed ? responseFault(http, { statusCode: statusCode ?? 200, headers: {} }, body) : undefined;
    const message = exitCode ? 'the request failed' : fault;
    return { phase: message ? 'Failed' : 'Succeeded', message, outputs: { result: body } };
  } catch (error) {
    return { phase: 'Error', message: messageOf(error) };
  }
}

export function resultOf(step: Step, reply: Reply): Result {
  if (reply.error !== undefined) return { phase: 'Error', message: reply.error };
  if (step.template.http) return httpResult(step.template.http, reply);
  const { exitCode = 0 } = reply;
  if (step.template.plugin) {
    const outputs = outputsOf(step, reply, exitCode === 0);
    return exitCode === 0
      ? { phase: 'Succeeded', outputs }
      : { phase: 'Failed', message: 'the plugin failed', outputs };
  }
  const outputs = { ...FRESH, ...outputsOf(step, reply, exitCode === 0), exitCode: String(exitCode) };
  if (exitCode === 0) return { phase: 'Succeeded', outputs };
  return { phase: 'Failed', message: `main: Error (exit code ${exitCode})`, outputs };
}

/** What a person does at a suspend step. Like the dashboard's form, an output starts from the input of its name. */
export function decisionOf(node: RunNode, reply: Reply): SetOptions {
  const nodeFieldSelector = `id=${node.id}`;
  if (reply.error !== undefined) return { nodeFieldSelector, phase: 'Error', message: reply.error };
  if (reply.approve === false || reply.exitCode) return { nodeFieldSelector, phase: 'Failed', message: 'Rejected' };
  const supplied = (node.outputs?.parameters ?? []).flatMap(({ name, valueFrom, default: fallback, enum: choices }) => {
    const given = own(reply.parameters, name);
    if (given !== undefined) return [[name, parameterText(given)]];
    if (!valueFrom?.supplied || (valueFrom.default ?? fallback) != null) return [];
    const input = node.inputs?.parameters?.find((each) => each.name === name);
    const allowed = (choices ?? input?.enum)?.map(parameterText);
    const value = parameterText(input?.value ?? UNSTUBBED);
    return [[name, allowed?.includes(value) === false ? (allowed[0] ?? value) : value]];
  });
  return { nodeFieldSelector, phase: 'Succeeded', outputParameters: JSON.stringify(Object.fromEntries(supplied)) };
}
