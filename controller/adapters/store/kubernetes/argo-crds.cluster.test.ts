import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import yaml from 'js-yaml';
import { afterAll, beforeAll, describe } from 'vitest';
import { ourCrds, replaceCrds, SHARED_CLUSTER_SKIP } from '@/testing/cluster/cluster';
import { describeStoreContract } from '@/testing/contracts/store';
import { openSubject } from '@/testing/stores/kubernetes';
import { describeRoundTrips } from '@/testing/stores/kubernetes-round-trip';

const FOLDER = new URL('../../../../../shared/argo-api/', import.meta.url);
const read = (path) => readFileSync(new URL(path, FOLDER));
const SETS = {
  minimal: () => readdirSync(new URL('crds-minimal', FOLDER)).map((file) => yaml.load(read(`crds-minimal/${file}`))),
  full: () => yaml.loadAll(gunzipSync(read('crds-full.yaml.gz')).toString()).filter(Boolean),
};
const skipped = SHARED_CLUSTER_SKIP || (!existsSync(FOLDER) && " (skipped: Argo's CRDs are not beside the checkout)");

describe.skipIf(skipped).each(Object.keys(SETS))(`Argo's %s CRDs${skipped || ''}`, (set) => {
  beforeAll(() => replaceCrds(SETS[set]()));
  afterAll(() => replaceCrds(ourCrds()));
  describeStoreContract('Kubernetes', openSubject);
  describeRoundTrips(`the ${set} CRDs`);
});
