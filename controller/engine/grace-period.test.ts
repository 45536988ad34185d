import { expect, it } from 'vitest';
import { leaf, workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';
import { terminate } from './actions';

const grace = (value) => `terminationGracePeriodSeconds: ${value}`;
const TAG = grace('{{workflow.parameters.grace}}');
const inputs = { parameters: [{ name: 'grace' }] };

it.each([
  ["a tag in the template's patch", { inputs, podSpecPatch: grace('{{inputs.parameters.grace}}') }, {}, 300],
  ['an expression', { podSpecPatch: '{"terminationGracePeriodSeconds": {{=5 * 60}} }' }, {}, 300],
  ['a patch that is one tag', { podSpecPatch: '{{workflow.parameters.patch}}' }, {}, 200],
  ["a tag in the workflow's patch", {}, { podSpecPatch: TAG }, 300],
  ['templateDefaults', {}, { templateDefaults: { podSpecPatch: grace(300) } }, 300],
  ["the template's patch over the workflow's", { podSpecPatch: TAG }, { podSpecPatch: grace(5) }, 300],
  ['a patch, and not its comment', { podSpecPatch: `# ${grace(1)}\n${grace(300)}` }, {}, 300],
  ['nothing', { podSpecPatch: 'hostname: a' }, {}, 30],
])('waits for a step to stop for the grace period that is given by %s', (_, template, spec, seconds) => {
  const parameters = [
    { name: 'grace', value: '300' },
    { name: 'patch', value: grace(200) },
  ];
  const play = new Play(workflow(leaf('main', template), [], { ...spec, arguments: { parameters } })).report('wf');
  play.obedient = false;
  play.act(terminate);
  // A minute after the grace period, the step's machine counts as lost.
  expect(play.wait((seconds + 59) * 1000).phase).toBe('Running');
  expect(play.wait(1000).phase).toBe('Failed');
});
