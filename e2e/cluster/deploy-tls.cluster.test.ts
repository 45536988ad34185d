import { once } from 'node:events';
import { get } from 'node:https';
import selfsigned from 'selfsigned';
import { expect, test } from 'vitest';
import { Release } from '@/testing/cluster/release';

const NAME = 'headway.example.com';

test("the chart serves a Secret's certificate, or one of the server's own", { timeout: 600_000 }, async () => {
  const release = await Release.forTest();
  const extensions = [{ name: 'subjectAltName', altNames: [{ type: 2, value: NAME }] }];
  const pair = await selfsigned.generate([{ name: 'commonName', value: NAME }], { algorithm: 'sha256', extensions });
  await release.kubectl('create -f -', {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'kubernetes.io/tls',
    metadata: { name: 'certificate' },
    stringData: { 'tls.crt': pair.cert, 'tls.key': pair.private },
  });
  const values = { mode: 'attach', singleNamespace: true };
  await release.apply({ ...values, replicas: 0 });
  await release.openClaim(65532);

  /** The rollout ends only once the kubelet's probes have passed. */
  async function statusWith(tls, options) {
    await release.apply({ ...values, tls });
    const [pod] = await release.rolledOut();
    const url = (await release.forwardPort(pod)).replace('http:', 'https:');
    const [response] = await once(get(`${url}/healthz`, { ...options, agent: false }), 'response');
    return response.resume().statusCode;
  }
  expect(await statusWith({ secretName: 'certificate' }, { ca: pair.cert, servername: NAME })).toBe(200);
  expect(await statusWith({ selfSigned: true }, { rejectUnauthorized: false })).toBe(200);
});
