// What only the Dockerfile gives the image. The one that the tests make for themselves has none of it.
import { expect, test } from 'vitest';
import { ASSIGNED_IDS, ROLLOUT_TIMEOUT } from '@/testing/cluster/deployed';
import { hasTestCluster, headwayImage } from '@/testing/cluster/pod-setup';
import { Release } from '@/testing/cluster/release';

// With no config it takes up the workflows of every namespace.
const canRun = (process.env.HEADWAY_TEST_IMAGE || !hasTestCluster) && process.env.HEADWAY_DISPOSABLE_CLUSTER;
const SKIP = canRun ? '' : " (skipped: it needs the Dockerfile's image and HEADWAY_DISPOSABLE_CLUSTER)";

test.skipIf(!canRun).each([
  ['its own user', {}, '65532'],
  ['an assigned uid', ASSIGNED_IDS, String(ASSIGNED_IDS.runAsUser)],
])(
  `the image serves by its own command, and has git and ssh, as %s${SKIP}`,
  { timeout: 600_000 },
  async (_, ids, uid) => {
    const release = await Release.forTest();
    await release.restrict();
    await release.apply({ replicas: 0 });
    const container = {
      name: 'main',
      image: await headwayImage('whole'),
      imagePullPolicy: 'IfNotPresent',
      readinessProbe: { httpGet: { path: '/readyz', port: 2746 }, periodSeconds: 1 },
      securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
    };
    const securityContext = { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' }, ...ids };
    const spec = { serviceAccountName: release.name, securityContext, containers: [container] };
    await release.kubectl('create -f -', { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'bare' }, spec });
    await release.kubectl(`wait pod/bare --for=condition=Ready ${ROLLOUT_TIMEOUT}`);

    const inside = (script) => release.kubectl('exec -i bare -- sh -e', script);
    expect(await inside('id -u; ls /data/history.db; node --version; git --version')).toMatch(
      new RegExp(`^${uid}\n/data/history.db\nv24\\..*\ngit version`),
    );
    const ssh = `test -s /etc/ssl/certs/ca-certificates.crt
    echo "lent:x:$(id -u):$(id -g)::/tmp:/bin/sh" >/tmp/passwd
    LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD=/tmp/passwd NSS_WRAPPER_GROUP=/etc/group ssh -G localhost`;
    expect(await inside(ssh)).toMatch(/^user lent$/m);
    await release.kubectl('delete pod bare');
  },
);
