// A run that is continued with mended templates must end as a fresh run of them does. Here a step's result follows from
// its command alone, so a stale result that was kept shows as a difference.
import { continueRun, NOTHING_CHANGED, resume } from '@/controller/engine/actions';
import { stepsUnder } from '@/controller/engine/actions/steps';
import type { Change } from '@/controller/engine/types';
import type { Step } from '@/controller/ports/runner';
import { messageOf } from '@/lib/model/json';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { TOP } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { Play, type Result } from '../engine/play';
import { Random } from './random';
import { randomMend } from './random-mend';
import { randomWorkflow } from './random-workflow';
import type { Breach } from './rules';
import { semaphores } from './users';

const MENDS = 3;
const MAX_ROUNDS = 10_000;

function resultOf(seed: number, { template: { container } }: Step): Result {
  const random = new Random(seed, JSON.stringify(container));
  const fails = random.bool(0.15);
  const result = JSON.stringify(random.list(0, 3, () => random.between(0, 9)));
  return { phase: fails ? 'Failed' : 'Succeeded', outputs: { exitCode: fails ? '1' : '0', result } };
}

function finished(play: Play, seed: number): Play {
  for (let round = 0; !hasEnded(play.run.status.phase) && round < MAX_ROUNDS; round += 1) {
    const { status, nodes } = play.run;
    const asking = [{ id: TOP, claim: status.claim }, ...nodes.pick(nodes.group('claiming'))].filter(
      ({ claim }) => claim?.held === false,
    );
    play.pass(asking.map(({ id }): Change => ({ kind: 'granted', nodeId: id })));
    for (const step of Array.from(play.live.values())) play.wait(10).reportOn(step, resultOf(seed, step));
    play.wait(1000).act((run, nowMs) => resume(run, {}, nowMs));
  }
  return play;
}

function started(spec: WorkflowSpec): Play {
  return new Play([semaphores(), { kind: 'Workflow', spec }].map((each) => JSON.stringify(each)).join('\n---\n'));
}

/** Which attempt gave a result is no part of it. */
function outcomeOf({ status, nodes }: Run): string[] {
  const steps = [...stepsUnder(nodes, TOP)].map(
    ({ name, phase, inputs, outputs }) =>
      `${name.replace(/\(\d+\)/g, '')} ${phase} ${JSON.stringify([inputs, outputs])}`,
  );
  return [`the run ${status.phase}`, ...steps];
}

/** Each step is also given the result of the one whose status it reads. */
function withDataFlow(spec: WorkflowSpec): WorkflowSpec {
  const reading = JSON.stringify(spec).replace(
    /"value":"\{\{(\w+\.\w+)\.status\}\}"/g,
    `"value":"{{$1.status}} {{=$1.outputs.result ?? ''}}"`,
  );
  return JSON.parse(reading);
}

export function breachOfContinuation(seed: number): Breach | undefined {
  const random = new Random(seed, 'continuation');
  let written = randomWorkflow(random, true);
  const play = finished(started(withDataFlow(written)), seed);
  for (let mend = 1; mend <= MENDS; mend += 1) {
    written = randomMend(written, random, true);
    const spec = withDataFlow(written);
    try {
      play.act((run, atMs) => {
        const { result } = play.withReferences((context) => continueRun(run, { spec }, { by: 'user', atMs }, context));
        if (!result) throw new Error('it has no result');
        return result.patch;
      });
    } catch (error) {
      if (messageOf(error) !== NOTHING_CHANGED)
        return { rule: 'actions-are-total', detail: `continue: ${messageOf(error)}` };
    }
    const [continued, fresh] = [outcomeOf(finished(play, seed).run), outcomeOf(finished(started(spec), seed).run)];
    const [one, other] = [
      continued.find((each) => !fresh.includes(each)),
      fresh.find((each) => !continued.includes(each)),
    ];
    if (one ?? other)
      return { rule: 'continued-equals-fresh', detail: `after mend ${mend}: ${one}, and afresh ${other}` };
  }
  return undefined;
}
