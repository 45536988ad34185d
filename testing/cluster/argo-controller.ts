// Argo's own controller, as a process beside the test. It starts no pod unless a workflow asks for one.
import { onTestFinished } from 'vitest';
import { CONFIG_MAP } from '@/lib/model/kinds';
import { Program } from '../product/cli';
import { type Crd, installCrd, ourCrds, testCluster } from './cluster';

const BINARY = process.env.ARGO_TEST_CONTROLLER;
/** For the end of the name of a test that needs it. */
export const NO_ARGO_CONTROLLER = !BINARY && ' (skipped: ARGO_TEST_CONTROLLER is not set)';

/** It watches these too, and Headway has no use for them. */
function crdOf(kind: string): Crd {
  const plural = `${kind.toLowerCase()}s`;
  const like = ourCrds().find(({ spec }) => spec.names.plural === 'workflowtaskresults') as Crd;
  const names = { kind, plural };
  return { ...like, metadata: { name: `${plural}.argoproj.io` }, spec: { ...like.spec, names } };
}

/** It offloads the nodes of every run, and ends with the test at the latest. */
export async function startArgoController(namespace: string, config: object): Promise<{ stop(): Promise<unknown> }> {
  const client = await testCluster();
  for (const kind of ['WorkflowTaskSet', 'WorkflowArtifactGCTask']) await installCrd(client, crdOf(kind));
  const data = { config: JSON.stringify({ metricsConfig: { enabled: false }, ...config }) };
  await client.create(CONFIG_MAP, { metadata: { namespace, name: 'workflow-controller-configmap' }, data });
  const env = {
    LEADER_ELECTION_DISABLE: 'true',
    ALWAYS_OFFLOAD_NODE_STATUS: 'true',
    DEFAULT_REQUEUE_TIME: '1s',
    TZ: 'UTC',
  };
  const program = new Program(BINARY ?? '', ['--namespaced', '--namespace', namespace], { env });
  const stop = (): Promise<unknown> => {
    program.child.kill('SIGKILL');
    return program.exit;
  };
  onTestFinished(async () => {
    await stop();
  });
  await program.printed(/Sync manager initialized successfully/);
  return { stop };
}
