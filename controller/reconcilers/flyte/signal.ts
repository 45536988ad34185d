import { create, fromBinary, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import { LiteralSchema, type PrimitiveSchema } from '@flyteorg/flyteidl2/flyteidl2/core/literals_pb.ts';
import { SimpleType } from '@flyteorg/flyteidl2/flyteidl2/core/types_pb.ts';
import type { Question, SignalType } from '@/lib/flyte/runs';
import { type Action, endingOf } from '@/lib/flyte/task-action';
import { HeadwayError } from '@/lib/model/errors';
import { toTimestamp } from '@/lib/model/time';
import { planOf } from './plan';

const SIGNAL_TYPES = new Map<SimpleType, SignalType>([
  [SimpleType.BOOLEAN, 'boolean'],
  [SimpleType.INTEGER, 'integer'],
  [SimpleType.FLOAT, 'float'],
  [SimpleType.STRING, 'string'],
]);

/** What a condition asks, while it can still be answered. */
export function questionOf(action: Action): Question | undefined {
  if (action.spec.actionType !== 'condition' || endingOf(action) || action.status?.signalValue) return undefined;
  const plan = planOf(action);
  if (plan.kind !== 'condition') return undefined;
  const { prompt, description, type } = plan.condition;
  const simple = type?.type.case === 'simple' ? SIGNAL_TYPES.get(type.type.value) : undefined;
  return { prompt, description, type: type ? simple : 'boolean', deadlineMs: plan.deadlineMs };
}

/** The value that a condition was signalled with, as a person would type it. */
export function signalOf({ status }: Action): string | undefined {
  if (!status?.signalValue) return undefined;
  try {
    const { value } = fromBinary(LiteralSchema, Buffer.from(status.signalValue, 'base64'));
    const primitive =
      value.case === 'scalar' && value.value.value.case === 'primitive'
        ? value.value.value.value.value.value
        : undefined;
    return typeof primitive === 'object' || primitive === undefined
      ? 'a value that cannot be shown'
      : String(primitive);
  } catch {
    return 'a value that cannot be read';
  }
}

/** The action with its signal. As in Flyte, only the controller then ends it. */
export function withSignal(action: Action, signal: { text: string; by: string; nowMs: number }): Action {
  const question = questionOf(action);
  const { name } = action.metadata;
  if (!question) throw new HeadwayError('Invalid', `"${name}" is not a condition that waits for a signal`);
  if (!question.type)
    throw new HeadwayError('Unsupported', `"${name}" waits for a type of value that Headway cannot send`);
  const primitive = { value: primitiveOf(question.type, signal.text) };
  const literal = create(LiteralSchema, {
    value: { case: 'scalar', value: { value: { case: 'primitive', value: primitive } } },
  });
  const signalValue = Buffer.from(toBinary(LiteralSchema, literal)).toString('base64');
  return {
    ...action,
    status: { ...action.status, signalValue, signalledBy: signal.by, signalledAt: toTimestamp(signal.nowMs) },
  };
}

function primitiveOf(type: SignalType, text: string): MessageInitShape<typeof PrimitiveSchema>['value'] {
  const word = text.trim();
  if (type === 'string') return { case: 'stringValue', value: text };
  if (type === 'boolean' && /^(true|false)$/.test(word)) return { case: 'boolean', value: word === 'true' };
  if (type === 'integer' && /^-?\d{1,18}$/.test(word)) return { case: 'integer', value: BigInt(word) };
  if (type === 'float' && word !== '' && Number.isFinite(Number(word)))
    return { case: 'floatValue', value: Number(word) };
  throw new HeadwayError('Invalid', `the condition waits for a value of type ${type}, which "${text}" is not`);
}
