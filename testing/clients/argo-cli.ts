// Argo's own CLI against a server in any mode. `argo` has to be on PATH; conda-forge has it as `argo-cli`.
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { type Exit, Program } from '../product/cli';
import { type Client, nodeCalled, type ServedWorkflow } from '../product/client';
import { manifest, SAYING, script, shell, specOf, waiting } from '../product/manifests';

export interface ClientFixture {
  readonly api: Client;
  stop(): Promise<void>;
}

type Protocol = 'REST' | 'gRPC';

let api: Client;
let protocol: Protocol;

export function argoEnv({ url, token, namespace }: Client, over: Protocol): Record<string, string> {
  return {
    ARGO_SERVER: new URL(url).host,
    ARGO_HTTP1: String(over === 'REST'),
    ARGO_SECURE: 'false',
    ARGO_TOKEN: `Bearer ${token}`,
    ARGO_NAMESPACE: namespace,
    KUBECONFIG: '/dev/null',
  };
}

function tryArgo(args: string, input?: object): Promise<Exit> {
  const env = argoEnv(api, protocol);
  // Node gives a child a socket for its input, which cannot be opened as /dev/stdin.
  return new Program('sh', ['-c', `cat | argo ${args}`], { env, input: JSON.stringify(input) }).exit;
}

async function argo(args: string, input?: object): Promise<string> {
  const { code, stdout, stderr } = await tryArgo(args, input);
  if (code !== 0) throw new Error(`argo ${args} exited with ${code}:\n${stdout}${stderr}`);
  return stdout;
}

async function nameFrom(args: string, input?: object): Promise<string> {
  return (await argo(`${args} -o name`, input)).split('\n')[0] ?? '';
}

const saying = (name: string): object => manifest('Workflow', { name }, SAYING);
const atGate = (name: string): Promise<ServedWorkflow> => api.waitFor(name, (workflow) => nodeCalled(workflow, 'gate'));

export function testArgoCli(open: () => Promise<ClientFixture>, over: Protocol = 'REST'): void {
  let fixture: ClientFixture | undefined;
  beforeAll(async () => {
    fixture = await open();
    ({ api } = fixture);
    protocol = over;
  });
  afterAll(() => fixture?.stop());
  testSubmitting();
  testActions();
  testOtherKinds();
}

function testSubmitting(): void {
  test('submit --wait exits by the result', async () => {
    expect(await argo('submit --wait -', saying('waited'))).toContain('waited Succeeded');
    expect((await tryArgo('submit --wait -', script('failing', 'exit 3'))).code).toBe(1);
  });

  test('submit --watch and --log, with a parameter', async () => {
    expect(await argo('submit --watch -', saying('watched'))).toMatch(/Status: +Succeeded/);
    expect(await argo('submit --log -p word=there -', saying('logged'))).toContain('said there');
  });

  test('list, get, logs, watch, wait and delete', async () => {
    await argo('submit -l set=shown -', script('shown', 'echo one; sleep 1; echo two'));
    expect(await argo('logs -f --no-color shown')).toBe('shown: one\nshown: two\n');
    await argo('wait shown');
    expect(await argo('watch shown')).toMatch(/Status: +Succeeded/);
    expect(await argo('get @latest')).toMatch(/Name: +shown[\s\S]*Progress: +1\/1/);
    expect(await argo('logs --no-color --tail 1 --since 1h shown')).toBe('shown: two\n');
    expect(await argo('list -l set=shown --completed --chunk-size 1')).toMatch(/^NAME.*\nshown +Succeeded/);
    expect(await argo('list -A -o name')).toContain('shown');
    await argo('delete shown');
    expect((await tryArgo('get shown')).stderr).toContain('NotFound');
  });

  test('lint and dry runs create nothing, and a fault is named', async () => {
    await argo('lint -', saying('linted'));
    expect(await nameFrom('submit --server-dry-run -', saying('linted'))).toBe('linted');
    const broken = manifest('Workflow', { name: 'linted' }, { ...SAYING, entrypoint: 'nowhere' });
    expect(await tryArgo('lint -', broken)).toMatchObject({ code: 1, stdout: expect.stringContaining('nowhere') });
    expect(await tryArgo('submit -', broken)).toMatchObject({ code: 1, stderr: expect.stringContaining('nowhere') });
    expect(await argo('list -o name')).not.toContain('linted');
  });
}

function testActions(): void {
  test.each(['terminate', 'stop'])('%s, then retry and resume', async (action) => {
    await argo('submit -', waiting(action));
    await atGate(action);
    await argo(`${action} ${action}`);
    expect((await api.waitFor(action)).status?.message?.toLowerCase()).toContain(action);
    await argo(`retry ${action}`);
    await api.waitFor(action, (workflow) => nodeCalled(workflow, 'gate')?.phase === 'Running');
    await argo(`suspend ${action}`);
    expect(await argo(`get ${action}`)).toContain('Suspended');
    await argo(`resume ${action}`);
    await argo(`wait ${action}`);
  });

  test('node set supplies an output', async () => {
    const gate = {
      name: 'gate',
      suspend: {},
      outputs: { parameters: [{ name: 'answer', valueFrom: { supplied: {} } }] },
    };
    await argo(
      'submit -',
      manifest(
        'Workflow',
        { name: 'asked' },
        specOf({ name: 'main', steps: [[{ name: 'gate', template: 'gate' }]] }, gate),
      ),
    );
    await atGate('asked');
    await argo('node set asked --output-parameter answer=yes --phase Succeeded --node-field-selector displayName=gate');
    expect(nodeCalled(await api.waitFor('asked'), 'gate')?.outputs?.parameters).toMatchObject([{ value: 'yes' }]);
  });

  test('resubmit, from the workflow and from the archive', async () => {
    const spec: WorkflowSpec = { ...SAYING, ...specOf(shell('main', 'test {{workflow.parameters.word}} = right')) };
    await tryArgo('submit --wait -', manifest('Workflow', { name: 'picky' }, spec));
    await argo('resubmit --wait -p word=right picky');
    const { uid } = (await api.get('picky')).metadata;
    await expect.poll(() => argo('archive list'), { timeout: 60_000 }).toContain(uid);
    await argo('delete picky');
    expect(await argo(`archive get ${uid}`)).toMatch(/Status: +Failed/);
    expect(await argo('archive list-label-keys')).toContain('workflows.argoproj.io/creator');
    await argo(`archive resubmit --wait -p word=right ${uid}`);
    await argo(`archive retry --wait -p word=right ${uid}`);
    await argo(`archive delete ${uid}`);
    expect(await argo('archive list')).not.toContain(uid);
  });
}

function testOtherKinds(): void {
  test.each([
    ['template', 'WorkflowTemplate', SAYING],
    ['cluster-template', 'ClusterWorkflowTemplate', SAYING],
    ['cron', 'CronWorkflow', { schedules: ['0 0 29 2 *'], workflowSpec: SAYING }],
  ])('%s', async (command, kind, spec) => {
    const name = `${command}-${api.namespace}`;
    await argo(`${command} lint -`, manifest(kind, { name }, spec));
    await argo(`${command} create -`, manifest(kind, { name }, spec));
    await argo(`${command} update -`, manifest(kind, { name, labels: { edited: 'yes' } }, spec));
    if (command === 'cron') await argo(`cron suspend ${name} && argo cron resume ${name}`);
    expect(await argo(`${command} list`)).toContain(name);
    expect(JSON.parse(await argo(`${command} get ${name} -o json`)).metadata.labels.edited).toBe('yes');
    expect(await argo(`submit --from ${kind.toLowerCase()}/${name} -p word=again --log`)).toContain('said again');
    await argo(`${command} delete ${name}`);
    expect(await argo(`${command} list`)).not.toContain(name);
  });

  test('cron backfill', async () => {
    const workflowSpec = specOf({ name: 'main', suspend: { duration: '0' } });
    await argo(
      'cron create -',
      manifest('CronWorkflow', { name: 'leap' }, { schedules: ['0 0 29 2 *'], workflowSpec }),
    );
    const period = '--start "Sun, 01 Jan 2012 00:00:00 UTC" --end "Sun, 01 Jan 2017 00:00:00 UTC"';
    const [parent = ''] = /backfill-wf-\w+/.exec(await argo(`cron backfill leap --name past ${period}`)) ?? [];
    expect((await api.waitFor(parent)).status).toMatchObject({ phase: 'Succeeded', progress: '2/2' });
  });

  test('version', async () => {
    expect(await argo('version')).toContain('+headway');
  });
}
