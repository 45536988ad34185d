import { describe, expect, it } from 'vitest';
import { planArtifacts, withShortLocation } from './locations';
import { Repositories } from './repositories';

const bucket = { endpoint: 'store:9000', bucket: 'b' };
const repository = { s3: { ...bucket, keyFormat: 'runs/{{workflow.name}}/{{pod.name}}' } };
const plan = (template, workflow = {}) =>
  planArtifacts({ template, workflow, variables: { 'workflow.name': 'wf', 'pod.name': 'pod' } }, repository);

describe("an output's location", () => {
  it("in an Azure repository keeps the fields that Argo's CRDs require", () => {
    const azure = { endpoint: 'https://a.example', container: 'c' };
    expect(withShortLocation({ name: 'a', azure: { ...azure, blob: 'b' } }, { azure }).azure).toEqual({
      endpoint: '',
      container: '',
      blob: 'b',
    });
  });

  it("is Argo's: the key format, then a name that tells its archive", () => {
    const artifacts = [
      { name: 'a', path: '/x' },
      { name: 'b', path: '/x', archive: { zip: {} } },
      { name: 'c', path: '/tmp/x.txt', archive: { none: {} } },
      { name: 'd', path: '/x', s3: { key: 'mine' } },
    ];
    const { outputs, logs } = plan({ outputs: { artifacts } }, { archiveLogs: true });
    const keys = ['runs/wf/pod/a.tgz', 'runs/wf/pod/b.zip', 'runs/wf/pod/x.txt', 'mine', 'runs/wf/pod/main.log'];
    const all = [...outputs, ...logs.values()];
    expect(all.map(({ s3 }) => s3)).toEqual(keys.map((key) => ({ ...bucket, key })));
    expect(all.map((each) => withShortLocation(each, repository).s3)).toEqual(keys.map((key) => ({ key })));
  });

  it('starts with the older `keyPrefix` where there is no format', () => {
    const step = { template: { outputs: { artifacts: [{ name: 'a', path: '/x' }] } }, workflow: {} };
    const variables = { 'workflow.name': 'wf', 'pod.name': 'pod' };
    const { outputs } = planArtifacts({ ...step, variables }, { s3: { ...bucket, keyPrefix: 'old' } });
    expect(outputs[0].s3).toEqual({ ...bucket, key: 'old/wf/pod/a.tgz' });
  });

  it("stays whole when it is in the template's own archiveLocation", () => {
    const archiveLocation = { archiveLogs: false, s3: { endpoint: 'other', bucket: 'c', key: 'here' } };
    const { outputs, logs } = plan(
      { archiveLocation, outputs: { artifacts: [{ name: 'a', path: '/x' }] } },
      { archiveLogs: true },
    );
    expect(withShortLocation(outputs[0], repository).s3).toEqual({ endpoint: 'other', bucket: 'c', key: 'here/a.tgz' });
    expect(logs.size).toBe(0);
  });
});

describe("a workflow's repository", () => {
  const configMap = {
    metadata: { annotations: { 'workflows.argoproj.io/default-artifact-repository': 'usual' } },
    data: { usual: 's3: {bucket: usual}', special: 's3: {bucket: special}', hadoop: 'hdfs: {path: p}' },
  };
  const objects = {
    get: async (_kind, { namespace, name }) =>
      namespace === 'team' && name === 'artifact-repositories' ? configMap : undefined,
  };
  const repositories = new Repositories({ objects, artifactRepository: repository });
  const bucketOf = async (namespace, artifactRepositoryRef) =>
    (await repositories.of(namespace, { artifactRepositoryRef })).s3.bucket;

  it("is the one it names, else its namespace's default, else the configured one", async () => {
    expect([await bucketOf('team', { key: 'special' }), await bucketOf('team'), await bucketOf('other')]).toEqual([
      'special',
      'usual',
      'b',
    ]);
  });

  it('is an error if it is named and cannot be used', async () => {
    await expect(bucketOf('team', { key: 'nope' })).rejects.toThrow('with the key "nope"');
    await expect(bucketOf('team', { key: 'hadoop' })).rejects.toThrow('hdfs repositories are not supported');
  });

  it("lends the server's identity to the configured bucket only", async () => {
    const run = { metadata: { namespace: 'other' }, spec: {}, frozen: {}, status: {} };
    const artifact = { name: 'a', s3: { ...bucket, bucket: 'not-ours', key: 'k', useSDKCreds: true } };
    await expect(repositories.open(run, artifact)).rejects.toThrow("the server's own identity");
  });
});
