import { expect, it } from 'vitest';
import { leaf, workflow } from '@/testing/engine/manifests';
import { Play, START_MS } from '@/testing/engine/play';

const hooks = { late: { expression: 'float(workflow.duration) > 3', template: 'work' } };
const step = { name: 'a', template: 'work' };

it.each([
  ['a workflow', workflow({ steps: [[step]] }, [], { hooks })],
  ['a step', workflow({ steps: [[{ ...step, hooks }]] })],
  ['a task', workflow({ dag: { tasks: [{ ...step, hooks }] } })],
])('a hook of %s that reads the clock fires with no event, and waiting for it writes nothing', (_, manifest) => {
  const play = new Play(manifest).wait(3000);
  expect([play.started.length, play.last.patch.changedIds]).toEqual([1, []]);
  expect(play.wait(1000).started.at(-1).nodeName).toMatch(/hooks\.late$/);
  expect(play.drain().last.wakeAtMs).toBeUndefined();
});

it('a run without such a hook has no timer', () => {
  const manifest = workflow({ steps: [[step]] }, [], {
    hooks: { late: { ...hooks.late, expression: 'workflow.status == "Failed"' } },
  });
  expect(new Play(manifest).last.wakeAtMs).toBeUndefined();
});

it("a step is told the earlier of its own deadline and the run's, and an exit handler is not told the run's", () => {
  const steps = [[step, { name: 'b', template: 'brief' }]];
  const play = new Play(
    workflow({ steps }, [leaf('brief', { timeout: '5s' })], { activeDeadlineSeconds: 60, onExit: 'work' }),
  );
  expect(play.drain().started.map(({ deadlineMs }) => deadlineMs)).toEqual([
    START_MS + 60_000,
    START_MS + 5000,
    undefined,
  ]);
});
