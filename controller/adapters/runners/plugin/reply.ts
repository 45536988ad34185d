// What a plugin says of a step. It is another's program, so nothing in it is trusted to have any shape.

import { goDurationNs } from '@/lib/language/duration';
import type { Artifact } from '@/lib/model/artifact';
import { isRecord } from '@/lib/model/json';
import { parseJson } from '@/lib/model/json-text';
import type { RunPhase } from '@/lib/model/phases';
import { type Outputs, type ParameterValue, parameterText } from '@/lib/model/template';

const PHASES: readonly RunPhase[] = ['Pending', 'Running', 'Succeeded', 'Failed', 'Error'];
const MAX_MESSAGE_CHARACTERS = 1000;

export interface PluginReply {
  readonly phase: RunPhase;
  readonly message?: string;
  readonly outputs: Outputs;
  readonly requeueMs?: number;
}

function textAt(value: unknown, path: string): string | undefined {
  if (value == null || typeof value === 'string') return value ?? undefined;
  throw new Error(`in its reply, ${path} is not text`);
}

function namedAt(value: unknown, path: string): ({ name: string } & Record<string, unknown>)[] {
  const list = value ?? [];
  if (Array.isArray(list) && list.every((each) => isRecord(each) && typeof each.name === 'string')) return list;
  throw new Error(`in its reply, ${path} is not a list of maps with names`);
}

function outputsAt(value: unknown): Outputs {
  const outputs = value ?? {};
  if (!isRecord(outputs)) throw new Error('in its reply, node.outputs is not a map');
  return {
    parameters: namedAt(outputs.parameters, 'node.outputs.parameters').flatMap(({ name, value }) =>
      value == null ? [] : { name, value: parameterText(value as ParameterValue) },
    ),
    artifacts: namedAt(outputs.artifacts, 'node.outputs.artifacts') as Artifact[],
    result: textAt(outputs.result, 'node.outputs.result'),
    exitCode: textAt(outputs.exitCode, 'node.outputs.exitCode'),
  };
}

function requeueMsAt(value: unknown): number | undefined {
  const text = textAt(value, 'requeue');
  if (text === undefined) return undefined;
  const ns = goDurationNs(text);
  if (ns === undefined) throw new Error('in its reply, requeue is not a duration such as 2m');
  return ns > 0n ? Number(ns) / 1e6 : undefined;
}

function parsed(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    throw new Error('its reply is not JSON');
  }
}

/** Nothing if the plugin does not take the template. */
export function readReply(text: string): PluginReply | undefined {
  const reply = parsed(text) ?? {};
  if (!isRecord(reply)) throw new Error('its reply is not a map');
  const { node, requeue } = reply;
  if (node == null) return undefined;
  const phase = isRecord(node) && PHASES.find((each) => each === node.phase);
  if (!phase) throw new Error(`in its reply, node.phase is not one of ${PHASES.join(', ')}`);
  return {
    phase,
    message: textAt(node.message, 'node.message')?.slice(0, MAX_MESSAGE_CHARACTERS) || undefined,
    outputs: outputsAt(node.outputs),
    requeueMs: requeueMsAt(requeue),
  };
}
