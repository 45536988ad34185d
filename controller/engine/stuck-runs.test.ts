// Ways in which runs are known to get stuck in other engines.
import { describe, expect, it } from 'vitest';
import { leaf, workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';
import { retry, terminate } from './actions';

const openNodes = (play) => play.run.nodes.group('open').size;

describe('a template is edited under templateReferencing: Secure', () => {
  const template = (image) => ({
    kind: 'WorkflowTemplate',
    metadata: { name: 'approved' },
    spec: {
      entrypoint: 'main',
      templates: [
        { name: 'main', steps: [[{ name: 'a', template: 'work' }], [{ name: 'b', template: 'work' }]] },
        { name: 'work', container: { image, command: ['true'] } },
      ],
    },
  });
  const reference = { kind: 'Workflow', metadata: {}, spec: { workflowTemplateRef: { name: 'approved' } } };
  const start = () =>
    new Play([template('old'), reference].map((each) => JSON.stringify(each)).join('\n---\n'), {
      mode: 'local',
      templateReferencing: 'Secure',
    });
  const edit = (play) => {
    play.objects.push(template('new'));
    return play;
  };

  it('ends in Error, and only once its step has stopped', () => {
    const play = edit(start().report('a'));
    play.obedient = false;
    expect(play.pass([]).effects).toMatchObject([{ kind: 'stop' }]);
    expect(play.phase).toBe('Running');
    play.fail('a', 143);
    expect(play.run.status).toMatchObject({
      phase: 'Error',
      message: expect.stringContaining('may not change during execution'),
    });
    expect(openNodes(play)).toBe(0);
  });

  it('keeps a result that arrives with the edit, and starts nothing after it', () => {
    const play = edit(start()).succeed('a', { result: 'kept' });
    expect([play.phase, play.started.length]).toEqual(['Error', 1]);
    expect(play.node('a')).toMatchObject({ phase: 'Succeeded', outputs: { result: 'kept' } });
  });

  it('ends nothing on a partial result', () => {
    const play = start().report('a', { outputs: { result: 'half' }, progress: { done: 1, total: 1 } });
    expect([play.node('a').phase, play.liveNames()]).toEqual(['Running', ['a']]);
  });

  it('lets a late result change nothing, and only clears its evidence', () => {
    const play = start().fail('a');
    const { run } = play;
    play.succeed('a');
    expect([play.run, play.last.effects]).toEqual([run, [expect.objectContaining({ kind: 'release' })]]);
  });

  it("does not take an earlier attempt's result for that of the retry", () => {
    const play = start().fail('a');
    const earlier = play.stepOf('a');
    play.act((run, nowMs) => retry(run, {}, nowMs)).reportOn(earlier, { phase: 'Succeeded' });
    expect([play.node('a').phase, play.liveNames()]).toEqual(['Pending', ['a']]);
    expect(play.drain().phase).toBe('Succeeded');
  });

  it('refuses a workflow that brings its own templates', () => {
    const play = new Play(workflow({ steps: [[{ name: 'a', template: 'work' }]] }), {
      mode: 'local',
      templateReferencing: 'Strict',
    });
    expect([play.phase, play.started]).toEqual(['Error', []]);
  });
});

const CALLS = [
  { name: 'setup', template: 'work' },
  { name: 'server', template: 'server' },
  { name: 'client', template: 'work' },
  { name: 'last', template: 'echo' },
];
const address = (root) => ({ parameters: [{ name: 'text', value: `{{${root}.server.ip}}` }] });
const BODIES = {
  steps: { steps: CALLS.map((call, i) => [{ ...call, arguments: i === 3 ? address('steps') : undefined }]) },
  dag: {
    dag: {
      tasks: CALLS.map((call, i) => ({
        ...call,
        depends: [undefined, 'setup', 'server', 'client && server'][i],
        arguments: i === 3 ? address('tasks') : undefined,
      })),
    },
  },
};

describe.each(Object.entries(BODIES))('a daemon with retries, in %s', (_, body) => {
  const server = leaf('server', { daemon: true, retryStrategy: { limit: 1 } });
  const events = [
    (play) => play.succeed('setup'),
    (play) => play.report('server(0)', { ready: true, ip: '10.0.0.1' }),
    (play) => play.fail('server(0)', 143),
    (play) => play.report('server(1)', { ready: true, ip: '10.0.0.2' }),
  ];
  const after = (count) =>
    events.slice(0, count).reduce((play, event) => event(play), new Play(workflow(body, [server])));
  const startedNames = (play) => play.started.map(({ nodeName }) => nodeName.split('.').at(-1));

  it('holds its dependants until it is ready', () => {
    expect(after(1).report('server(0)').liveNames()).toEqual(['server(0)']);
    expect(after(2).liveNames()).toEqual(['server(0)', 'client']);
  });

  it('restarts alone, and when a later step fails is stopped and stays Succeeded whatever its exit code', () => {
    const play = after(4).fail('client');
    expect(startedNames(play)).toEqual(['setup', 'server(0)', 'client', 'server(1)']);
    expect(play.phases()).toMatchObject({
      wf: 'Failed',
      server: 'Succeeded',
      'server(0)': 'Failed',
      'server(1)': 'Succeeded',
    });
    expect([play.node('server(1)').outputs.exitCode, play.live.size, openNodes(play)]).toEqual(['143', 0, 0]);
  });

  it('gives later steps its new address, and makes them wait for it', () => {
    const play = after(3).succeed('client');
    expect(play.liveNames()).toEqual(['server(1)']);
    expect(events[3](play).stepOf('last').template.container.args).toEqual(['10.0.0.2']);
  });

  it('fails its template when it runs out of retries, even with exit code 0, and leaves nothing alive', () => {
    const play = after(4).succeed('server(1)');
    expect(play.phases()).toMatchObject({ wf: 'Failed', server: 'Failed', 'server(1)': 'Failed', client: 'Failed' });
    expect([play.live.size, openNodes(play), play.run.status.message]).toEqual([
      0,
      0,
      expect.stringContaining("daemon 'server'"),
    ]);
  });

  it.each([0, 1, 2, 3, 4])('obeys terminate after %i events', (count) => {
    const play = after(count);
    const started = play.started.length;
    play.act(terminate);
    expect([play.phase, play.live.size, openNodes(play), play.started.length]).toEqual(['Failed', 0, 0, started]);
  });

  it('comes back first when the run is retried, and nothing that succeeded runs again', () => {
    const play = after(2).succeed('client').fail('last');
    play.started.length = 0;
    expect(play.act((run, nowMs) => retry(run, {}, nowMs)).liveNames()).toEqual(['server(0)']);
    expect([play.drain().phase, startedNames(play)]).toEqual(['Succeeded', ['server(0)', 'last']]);
  });
});

describe('one item of a loop of multi-step items fails', () => {
  const item = { name: 'item', steps: [[{ name: 'check', template: 'work' }], [{ name: 'ship', template: 'work' }]] };
  const each = { name: 'each', template: 'item', withItems: ['bolt', 'nut', 'gear'] };

  it.each([
    ['steps', { steps: [[each]] }],
    ['steps with parallelism', { steps: [[each]], parallelism: 1 }],
    ['a DAG', { dag: { tasks: [each] } }],
  ])('runs its siblings to their end and then fails, in %s', (_, body) => {
    const play = new Play(workflow(body, [item])).drain(({ nodeName }) =>
      nodeName.includes('nut') ? { phase: 'Failed' } : undefined,
    );
    expect(play.phases()).toMatchObject({
      wf: 'Failed',
      'each(0:bolt)': 'Succeeded',
      'each(1:nut)': 'Failed',
      'each(2:gear)': 'Succeeded',
    });
    expect(play.started.filter(({ nodeName }) => nodeName.endsWith('ship'))).toHaveLength(2);
  });
});
