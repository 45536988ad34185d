import { describe, expect, test } from 'vitest';
import { leaf, workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';
import { resume, retry, terminate } from '..';
import { continueRun } from '.';

const work = (name, more = {}) => ({ name, template: 'work', ...more });
const echo = (name, text, more = {}) => ({
  name,
  template: 'echo',
  arguments: { parameters: [{ name: 'text', value: text }] },
  ...more,
});
const own = (name, more = {}) => ({ name, template: name, ...more });
const running = (name, command, more = {}) =>
  leaf(name, { container: { image: 'busybox', command: [command] }, ...more });
const chain = (...calls) => ({ steps: calls.map((call) => [call]) });
const specIn = (manifest) => JSON.parse(manifest).spec;

/** Each step takes a second. `echo` gives its input, and a step whose command is `false` fails. */
function finish(play) {
  return play.drain(({ template }) => {
    play.wait(1000);
    if (template.daemon) return undefined;
    if (template.container.command[0] === 'false')
      return { phase: 'Failed', message: 'broken', outputs: { exitCode: '1' } };
    const parameters = template.outputs?.parameters?.map(({ name, globalName }) => ({
      name,
      globalName,
      value: template.container.args?.[0] ?? template.container.command[0],
    }));
    return { phase: 'Succeeded', outputs: { exitCode: '0', parameters } };
  });
}

function preview(play, options) {
  return play.withReferences((context) => continueRun(play.run, options, { by: 'ana', atMs: play.nowMs }, context))
    .result;
}

/** Continues the run to its end. Gives the plan by step, and the steps that were started. */
function go(play, options) {
  play.wait(60_000);
  const { steps, patch } = preview(play, options);
  const before = play.started.length;
  finish(play.act(() => patch));
  const started = play.started.slice(before).map(({ attempt }) => play.run.nodes.get(attempt.nodeId)?.displayName);
  const plan = Object.fromEntries(
    steps.map(({ step, action, reason }) => [step, reason ? `${action}: ${reason}` : action]),
  );
  return { plan, started, patch };
}

const ended = (manifest) => finish(new Play(manifest));
const BROKEN = running('load', 'false');
const MENDED = running('load', 'true');

describe('with current templates', () => {
  const pipeline = (load, b = 'one') =>
    workflow(chain(work('a'), own('b'), own('load'), work('d')), [running('b', b), load]);

  test('a mended step runs, and what came before it is kept', () => {
    const play = ended(pipeline(BROKEN));
    const kept = play.node('a');
    const { plan, started, patch } = go(play, { spec: specIn(pipeline(MENDED)) });
    expect(plan).toEqual({ a: 'keep', b: 'keep', load: 'rerun: it failed', d: 'follow: it comes after load' });
    expect([started, play.phase]).toEqual([['load', 'd'], 'Succeeded']);
    expect(play.node('a')).toEqual(kept);
    expect(patch.retired).toMatchObject([{ displayName: 'load', phase: 'Failed', epoch: 0 }]);
    expect(play.node('load').epoch).toBe(1);
  });

  test('a step that succeeded runs again if its template changed, and so does all after it', () => {
    const { plan, started } = go(ended(pipeline(BROKEN)), { spec: specIn(pipeline(MENDED, 'two')) });
    expect(plan).toMatchObject({ a: 'keep', b: 'rerun: its template has changed', load: 'follow: it comes after b' });
    expect(started).toEqual(['b', 'load', 'd']);
  });

  test('a stored template is read anew, and then frozen again', () => {
    const library = (load) => ({ kind: 'WorkflowTemplate', metadata: { name: 'lib' }, spec: { templates: [load] } });
    const manifest = workflow(chain(work('a'), { name: 'load', templateRef: { name: 'lib', template: 'load' } }));
    const play = ended(`${JSON.stringify(library(BROKEN))}\n---\n${manifest}`);
    play.objects.push(library(MENDED));
    expect(finish(play.act((run, nowMs) => retry(run, {}, nowMs))).phase).toBe('Failed');
    expect([go(play, { spec: play.run.spec }).started, play.phase]).toEqual([['load'], 'Succeeded']);
    expect(play.run.frozen.templates['namespaced/lib/load']).toEqual(MENDED);
  });

  test('a manifest that is not valid is refused, with its fault', () => {
    const play = ended(pipeline(BROKEN));
    expect(() => preview(play, { spec: specIn(workflow(chain(own('absent')))) })).toThrow(/invalid spec.*absent/);
  });

  test('steps may be added, removed, renamed and moved', () => {
    const before = workflow(chain(echo('fetch', 'x'), work('old'), echo('clean', 'y'), own('load')), [BROKEN]);
    const after = workflow(chain(echo('download', 'x'), echo('clean', 'y'), echo('new', 'z'), own('load')), [MENDED]);
    const play = ended(before);
    const { id } = play.node('fetch');
    const { plan, started } = go(play, { spec: specIn(after) });
    expect(plan).toEqual({
      download: 'keep',
      clean: 'keep',
      new: 'rerun: it has not run yet',
      load: 'follow: it comes after new',
      old: 'drop: it is no longer part of the workflow',
    });
    expect([started, play.phase, play.node('download').id]).toEqual([['new', 'load'], 'Succeeded', id]);
  });

  test('a new step may take the name that a renamed one had', () => {
    const steps = (...calls) => ({ spec: specIn(workflow(chain(...calls), [BROKEN])) });
    const play = ended(workflow(chain(echo('a', 'x'), own('load')), [BROKEN]));
    go(play, steps(echo('b', 'x'), own('load')));
    expect(go(play, steps(echo('b', 'x'), work('a'))).started).toEqual(['a']);
    expect(play.phases()).toEqual({ wf: 'Succeeded', b: 'Succeeded', a: 'Succeeded' });
  });

  test('a task that gains a dependency runs again, unless it ran after that one anyway', () => {
    const dag = (tasks, load) => workflow({ dag: { tasks: [...tasks, own('load')] } }, [load]);
    const play = ended(dag([work('a'), work('b'), work('c', { depends: 'b' })], BROKEN));
    const { plan } = go(play, {
      spec: specIn(dag([work('a', { depends: 'b' }), work('b'), work('c', { depends: 'b' })], MENDED)),
    });
    expect(plan).toMatchObject({ a: 'rerun: it ran before a step that it now comes after', b: 'keep', c: 'keep' });
  });

  test('items keep their results wherever they now stand in the list', () => {
    const loop = (withItems, load) => workflow(chain(echo('each', '{{item}}', { withItems }), own('load')), [load]);
    const play = ended(loop(['a', 'b', 'b', 'c'], BROKEN));
    expect(go(play, { spec: specIn(loop(['new', 'b', 'a', 'b'], MENDED)) }).started).toEqual(['each(0:new)', 'load']);
    expect(play.node('each(2:a)').outputs.parameters).toMatchObject([{ value: 'a' }]);
  });

  test('a condition is judged anew', () => {
    const steps = (when, load) =>
      workflow(chain(work('a', { when: when[0] }), work('b', { when: when[1] }), own('load')), [load]);
    const { plan, started } = go(ended(steps(['true', 'false'], BROKEN)), {
      spec: specIn(steps(['false', 'true'], MENDED)),
    });
    expect(plan).toMatchObject({ a: 'drop: its condition no longer holds', b: 'rerun: it has not run yet' });
    expect(started).toEqual(['b', 'load']);
  });

  test('a tolerated failure, earlier attempts and an approval are kept', () => {
    const others = [
      running('lint', 'false'),
      leaf('flaky', { retryStrategy: { limit: 3 } }),
      { name: 'gate', suspend: {} },
    ];
    const steps = (load) =>
      workflow(
        chain(own('flaky'), own('gate'), own('lint', { continueOn: { failed: true } }), work('a'), own('load')),
        [...others, load],
      );
    const play = new Play(steps(BROKEN)).fail('flaky(0)').succeed('flaky(1)');
    finish(play.act((run, nowMs) => resume(run, {}, nowMs)));
    expect(go(play, { spec: specIn(steps(MENDED)) }).started).toEqual(['load']);
    expect(play.phases()).toMatchObject({
      wf: 'Succeeded',
      'flaky(0)': 'Failed',
      'flaky(1)': 'Succeeded',
      lint: 'Failed',
    });
  });

  test('a daemon is kept with its template, and otherwise runs again with all that came after it', () => {
    const db = leaf('db', { daemon: true });
    const inner = { name: 'inner', ...chain(own('db'), echo('query', '{{steps.db.ip}}')) };
    const steps = (load) => workflow(chain(own('inner'), own('db'), work('seed'), own('load')), [db, inner, load]);
    const { plan, started } = go(ended(steps(BROKEN)), { spec: specIn(steps(MENDED)) });
    expect(plan).toMatchObject({
      'inner › db': 'keep',
      'inner › query': 'keep',
      db: 'rerun: it is a daemon, which steps that run again need',
    });
    expect(started).toEqual(['db', 'seed', 'load']);
  });

  test('the exit handler runs again, and the hooks of a kept step do not', () => {
    const steps = (load) =>
      workflow(chain(work('a', { hooks: { exit: { template: 'work' } } }), own('load')), [load], { onExit: 'work' });
    expect(go(ended(steps(BROKEN)), { spec: specIn(steps(MENDED)) }).started).toEqual(['load', 'wf.onExit']);
  });

  test('a result that nobody read, a deleted volume and a collected artifact are made again', () => {
    const saving = leaf('b', {
      outputs: { artifacts: [{ name: 'x', path: '/x', artifactGC: { strategy: 'OnWorkflowCompletion' } }] },
    });
    const mounting = leaf('c', {
      container: { image: 'busybox', command: ['true'], volumeMounts: [{ name: 'v', mountPath: '/v' }] },
    });
    const spec = {
      volumeClaimTemplates: [{ metadata: { name: 'v' } }],
      volumeClaimGC: { strategy: 'OnWorkflowCompletion' },
    };
    const steps = (last) =>
      workflow({ steps: [[work('a'), own('b'), own('c')], [last]] }, [saving, mounting, BROKEN], spec);
    const { steps: plan } = preview(ended(steps(own('load'))), {
      spec: specIn(steps(echo('load', '{{steps.a.outputs.result}}'))),
    });
    expect(plan.slice(0, 3).map(({ reason }) => reason)).toEqual([
      'its result is now read, and was not kept',
      'its artifacts were deleted when the run ended',
      'its volume was deleted when the run ended',
    ]);
  });

  test('limits on time and parallelism change no result, and the run is held to them', () => {
    const steps = (load, spec) =>
      workflow(
        {
          steps: [
            [work('a'), work('b')],
            [own('load'), work('c', { template: 'load' })],
          ],
        },
        [load],
        spec,
      );
    const play = ended(steps(BROKEN, {}));
    const { patch } = preview(play, { spec: specIn(steps(MENDED, { parallelism: 1, activeDeadlineSeconds: 600 })) });
    expect(play.act(() => patch).liveNames()).toEqual(['load']);
  });

  test('a run that has succeeded goes on only if something has changed', () => {
    const play = ended(pipeline(MENDED));
    expect(() => preview(play, { spec: play.run.spec })).toThrow('nothing that it ran has changed');
    expect(go(play, { spec: specIn(pipeline(running('load', 'better'))) }).started).toEqual(['load', 'd']);
  });

  test('steps that were terminated run again', () => {
    const play = new Play(pipeline(MENDED)).succeed('a').act(terminate);
    expect(go(play, { spec: play.run.spec }).plan.b).toBe('rerun: it was stopped');
    expect(play.phase).toBe('Succeeded');
  });
});

describe('with other parameters', () => {
  const reading = running('reader', '{{workflow.parameters.env}}');
  const manifest = workflow(
    { steps: [[work('a'), own('reader'), echo('given', '{{workflow.parameters.env}}')], [own('load')]] },
    [reading, BROKEN],
    {
      arguments: { parameters: [{ name: 'env', value: 'dev' }] },
    },
  );

  test('the steps that read them run again', () => {
    expect(go(ended(manifest), { parameters: ['env=prod'] }).plan).toMatchObject({
      a: 'keep',
      reader: 'rerun: a parameter or a setting of the workflow that it uses has changed',
      given: "rerun: its input 'text' has changed",
    });
  });

  test("a result that Argo's retry kept across a change of parameter does not pass for a fresh one", () => {
    const play = finish(ended(manifest).act((run, nowMs) => retry(run, { parameters: ['env=prod'] }, nowMs)));
    expect(go(play, { spec: play.run.spec }).started).toEqual(['reader', 'given', 'load']);
  });

  test('a step with no digest is checked against its template, unless the run was retried since', () => {
    const play = ended(manifest);
    const forget = () => {
      play.run = {
        ...play.run,
        nodes: play.run.nodes.apply([...play.run.nodes.all()].map(({ digest, ...node }) => node)),
      };
    };
    forget();
    expect(go(play, { parameters: ['env=prod'] }).started).toEqual(['reader', 'given', 'load']);
    forget();
    expect(go(play, { spec: play.run.spec }).plan.a).toBe('rerun: what it ran is not on record');
  });
});

describe('by hand', () => {
  const outputs = {
    parameters: [
      { name: 'url', valueFrom: { path: '/url' } },
      { name: 'spare', valueFrom: { path: '/spare' } },
    ],
  };
  const upload = running('upload', 'false', { outputs, retryStrategy: { limit: 1 } });
  const manifest = workflow(
    chain(work('a'), own('upload'), echo('tell', '{{steps.upload.outputs.parameters.url}}'), own('load')),
    [upload, BROKEN],
  );

  test('a failed step is skipped with the outputs that were given, and stays so', () => {
    const play = ended(manifest);
    const { plan, started } = go(play, { skip: [{ step: 'upload', outputs: { url: 's3://x' } }] });
    expect([plan.upload, started]).toEqual(['skip', ['tell', 'load']]);
    expect(play.node('tell').inputs.parameters).toMatchObject([{ value: 's3://x' }]);
    const skipped = {
      phase: 'Succeeded',
      message: 'Skipped by ana',
      interventions: [{ action: 'skip', by: 'ana', failure: 'broken' }],
    };
    expect(play.node('upload(1)')).toMatchObject(skipped);
    const spec = { ...play.run.spec, templates: play.run.spec.templates.with(-1, MENDED) };
    expect(go(play, { spec }).started).toEqual(['load']);
    expect(play.node('upload(1)')).toMatchObject(skipped);
  });

  test.each([
    [{ step: 'upload' }, /give the outputs that the rest of the workflow reads: 'url'$/],
    [{ step: 'upload', outputs: { ulr: 'x' } }, /no output 'ulr'.*'url'/],
    [{ step: 'uplaod' }, /no step 'uplaod'.*'upload'/],
    [{ step: 'a' }, /'a' is Succeeded/],
    [{ step: 'wf' }, /not a single step.*inside it: upload/],
  ])('skipping %j is refused', (skip, message) => {
    expect(() => preview(ended(manifest), { skip: [skip] })).toThrow(message);
  });

  test('a step after one that runs again cannot be skipped', () => {
    const play = ended(manifest);
    const options = {
      skip: [{ step: 'upload', outputs: { url: 'x' } }],
      restartSuccessful: true,
      nodeFieldSelector: 'displayName=a',
    };
    expect(() => preview(play, options)).toThrow(/comes after a step that runs again/);
  });

  test('an edited input holds, and holds again when the run is continued once more', () => {
    const run = leaf('run', {
      inputs: { parameters: [{ name: 'text' }] },
      container: { image: 'busybox', command: ['{{inputs.parameters.text}}'] },
    });
    const steps = (load) => workflow(chain(echo('first', 'false', { template: 'run' }), own('load')), [run, load]);
    const play = ended(steps(BROKEN));
    const { plan, started } = go(play, { inputs: [{ step: 'first', values: { text: 'true' } }] });
    expect([plan.first, started]).toEqual(['rerun: its inputs were edited', ['first', 'load']]);
    expect(go(play, { spec: specIn(steps(MENDED)) }).started).toEqual(['load']);
    expect(play.node('first')).toMatchObject({
      phase: 'Succeeded',
      interventions: [{ action: 'edit', by: 'ana', inputs: [{ name: 'text', from: 'false', to: 'true' }] }],
    });
  });

  test('outputs that were given by hand are not memoized', () => {
    const cached = running('load', 'false', { memoize: { key: 'k', cache: { configMap: { name: 'cache' } } } });
    const outer = {
      name: 'outer',
      memoize: { key: 'o', cache: { configMap: { name: 'cache' } } },
      ...chain(own('load'), work('b')),
    };
    const play = ended(workflow(chain(own('outer')), [cached, outer]));
    go(play, { skip: [{ step: 'load' }] });
    expect([play.phase, play.objects]).toEqual(['Succeeded', []]);
  });
});
