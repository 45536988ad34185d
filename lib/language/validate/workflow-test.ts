// What can be said of a WorkflowTest without its files. Most of it keeps a test from passing while it checks nothing.
import { isRecord } from '../../model/json';
import type { IntOrString } from '../../model/pod';
import {
  type Expected,
  type ExpectedDuration,
  type ExpectedStep,
  FOREVER,
  type Reply,
  type Stub,
  type WorkflowTest,
} from '../../model/workflow-test';
import { parseDurationMs } from '../duration';
import { quoted } from '../errors';
import { compileRegex } from '../regex';
import type { Place } from './place';

const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/;

function keysOf(value: object): string[] {
  return Object.entries(value).flatMap(([key, each]) => (each === undefined ? [] : key));
}

function checkDuration(duration: IntOrString | undefined, at: Place): void {
  const ms = duration === undefined ? 0 : at.attempt('error', () => parseDurationMs(duration));
  if (ms !== undefined && ms < 0) at.error('this must not be negative');
}

function checkReply(reply: Reply, at: Place): void {
  if (reply.duration !== FOREVER) checkDuration(reply.duration, at.in('duration'));
  const given = keysOf(reply);
  const [first, second] = ['exitCode', 'error', 'statusCode', 'approve'].filter((key) => given.includes(key));
  if (first && second) at.in(second).error(`give either ${quoted(first)} or ${quoted(second)}`);
  const scripted = reply.real && given.find((key) => key !== 'real' && key !== 'duration');
  if (scripted) at.in(scripted).error(`a step that runs for real takes no ${quoted(scripted)}`);
}

function checkStub({ template, step, attempts, ...reply }: Stub, at: Place): void {
  if (!template === !step) at.error("a stub needs either 'template' or 'step'");
  checkReply(reply, at);
  for (const [attempt, place] of at.each('attempts', attempts)) checkReply(attempt, place);
  if (attempts?.length === 0) at.in('attempts').error('give at least one attempt');
  const [beside] = attempts ? keysOf(reply) : [];
  if (beside) at.in(beside).error(`with 'attempts', ${quoted(beside)} belongs in each attempt`);
}

function checkStubs(stubs: readonly Stub[] | undefined, at: Place): void {
  const targets = new Set<string>();
  for (const [stub, place] of at.each('stubs', stubs)) {
    checkStub(stub, place);
    const target = stub.step ? `the step ${quoted(stub.step)}` : `the template ${quoted(stub.template ?? '')}`;
    if (targets.has(target)) place.error(`an earlier stub is for ${target} too`);
    targets.add(target);
  }
}

function checkText(expected: unknown, at: Place): void {
  if (Array.isArray(expected)) for (const [index, each] of expected.entries()) checkText(each, at.in(index));
  if (!isRecord(expected)) return;
  const { contains, matches } = expected;
  if (!contains && !matches) at.error("give a text in 'contains' or 'matches'");
  if (typeof matches === 'string') at.in('matches').attempt('error', () => compileRegex(matches));
}

function checkElapsed(expected: ExpectedDuration, at: Place): void {
  if (typeof expected !== 'object') return checkDuration(expected, at);
  for (const [bound, duration] of Object.entries(expected)) checkDuration(duration, at.in(bound));
}

/** The run and a step have most of their fields in common. */
function checkExpected(expected: Expected | ExpectedStep, at: Place): void {
  if (keysOf(expected).length === 0) at.error('this expects nothing');
  for (const [key, value] of Object.entries(expected)) {
    const place = at.in(key);
    if (isRecord(value) && keysOf(value).length === 0) place.error('this expects nothing');
    else if (key === 'elapsed' && value !== undefined) checkElapsed(value, place);
    else if (key === 'inputs' || key === 'outputs' || key === 'env')
      for (const [name, each] of Object.entries(value ?? {})) checkText(each, place.in(name));
    else if (key !== 'steps') checkText(value, place);
  }
}

export function checkWorkflowTest({ metadata, spec }: WorkflowTest, top: Place): void {
  if (!metadata.name) top.in('metadata').error("'name' is required");
  const at = top.in('spec');
  const { startTime, expect } = spec;
  if (startTime !== undefined && !(TIMESTAMP.test(startTime) && Date.parse(startTime) >= 0))
    at.in('startTime').error(`${quoted(startTime)} is not a time such as 2026-01-01T00:00:00Z`);
  checkDuration(spec.stopAfter, at.in('stopAfter'));
  checkDuration(spec.terminateAfter, at.in('terminateAfter'));
  checkStubs(spec.stubs, at);
  checkExpected(expect, at.in('expect'));
  for (const [name, step] of Object.entries(expect.steps ?? {}))
    if (typeof step === 'object') checkExpected(step, at.in('expect', 'steps', name));
  if (expect.order && expect.order.length < 2) at.in('expect', 'order').error('an order needs at least two steps');
}
