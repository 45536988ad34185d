import { describe, expect, test } from 'vitest';
import { silentLog } from '@/controller/base/log';
import { stepOf } from '@/testing/runners/pod';
import { assess, expectationsOf } from './assess/assess';
import { draftPlugin } from './build/plugin';
import { findPlugins } from './plugins';

const STEP = stepOf({ plugin: { a: {} } });

const containerOf = (name, containerPort) => ({
  name,
  image: `${name}:1`,
  ports: [{ containerPort }],
  resources: { requests: {}, limits: {} },
  securityContext: {},
});
const configMap = (namespace, name, container) => ({
  metadata: { namespace, name: `${name}-executor-plugin` },
  data: { 'sidecar.container': JSON.stringify(container) },
});

function find(configMaps, executorPlugins = { fromConfigMaps: true }, step = STEP) {
  const list = async (_, { namespace }) => ({
    items: configMaps.filter((each) => each.metadata.namespace === namespace),
  });
  const context = { client: { namespace: 'controller', list }, config: { executorPlugins }, log: silentLog };
  return findPlugins(context, step, async () => undefined);
}

describe('the plugins of a step', () => {
  test("come from the controller's namespace and the workflow's, which wins, and a broken one is left out", async () => {
    const { sidecars, unusable } = await find([
      configMap('controller', 'a', containerOf('shared-a', 1)),
      configMap('controller', 'b', containerOf('shared-b', 2)),
      configMap('team', 'a', containerOf('own-a', 1)),
      configMap('team', 'broken', { ...containerOf('broken', 3), ports: [] }),
      configMap('others', 'c', containerOf('c', 4)),
    ]);
    expect(sidecars.map(({ name, container }) => `${name} ${container.name}`)).toEqual(['a own-a', 'b shared-b']);
    expect(unusable).toEqual(['ConfigMap team/broken-executor-plugin was left out: sidecar.container needs ports']);
  });

  test('are refused unless their source is switched on, or if there are none, or two clash', async () => {
    const own = [{ metadata: { name: 'a' }, spec: { sidecar: { container: containerOf('a', 1) } } }];
    const both = [configMap('team', 'a', containerOf('a', 1)), configMap('team', 'b', containerOf('b', 1))];
    await expect(find(both, { fromWorkflows: true })).rejects.toThrow('executorPlugins.fromConfigMaps');
    await expect(find([], undefined, { ...STEP, workflow: { executorPlugins: own } })).rejects.toThrow('fromWorkflows');
    await expect(find([])).rejects.toThrow('no executor plugin in the namespace team or controller');
    await expect(find(both)).rejects.toThrow('a and b both have the port 1');
  });

  test('are where a podSpecPatch for Argo looks for them', async () => {
    const step = { ...STEP, workflow: { podSpecPatch: 'containers: [{name: a, image: "a:2"}]' } };
    const { draft } = draftPlugin(step, {}, await find([configMap('team', 'a', containerOf('a', 1))]));
    expect(draft.initContainers.at(-1)).toMatchObject({ name: 'a', image: 'a:2', restartPolicy: 'Always' });
  });
});

test('a plugin that exits before main can start is a wait, and then a failure', () => {
  const after = (restartCount) => {
    const status = {
      phase: 'Pending',
      initContainerStatuses: [{ name: 'a', restartCount, state: { waiting: { reason: 'CrashLoopBackOff' } } }],
      containerStatuses: [{ name: 'main', state: { waiting: { reason: 'PodInitializing' } } }],
    };
    const pod = { metadata: {}, spec: { containers: [] }, status };
    return assess({ attempt: STEP.attempt, expects: expectationsOf(STEP), pod });
  };
  expect(after(1)).toMatchObject({ phase: 'Pending', hold: { kind: 'plugin' } });
  expect(after(5)).toMatchObject({ phase: 'Failed', message: "the plugin's container a exited 5 times as it started" });
});
