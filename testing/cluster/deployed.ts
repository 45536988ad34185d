// Headway as a Deployment on the test cluster, however it was installed.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { Program } from '../product/cli';
import { Client } from '../product/client';
import { until } from '../product/until';
import { freshNamespace, kubectl } from './cluster';

export const ROLLOUT_TIMEOUT = '--timeout=240s';

/** As OpenShift assigns them. The uid has no account in the image. */
export const ASSIGNED_IDS = { runAsUser: 1_000_680_000, runAsGroup: 0 };

export async function helm(args: readonly string[], values: object = {}): Promise<string> {
  const call = promisify(execFile)('helm', args);
  call.child.stdin?.on('error', () => {}).end(JSON.stringify(values));
  return (await call).stdout;
}

/** The objects `name` in `namespace`. */
export class Deployed {
  private token?: string;

  constructor(
    readonly namespace: string,
    readonly name: string,
  ) {}

  /** The line is split at its spaces. */
  kubectl(line: string, input: string | object = ''): Promise<string> {
    const text = typeof input === 'string' ? input : JSON.stringify(input);
    return kubectl(['-n', this.namespace, ...line.split(' ')], text);
  }

  /** From now on the namespace refuses a pod that Pod Security's `restricted` level does not admit. */
  async restrict(): Promise<void> {
    await this.kubectl(`label namespace ${this.namespace} pod-security.kubernetes.io/enforce=restricted`);
  }

  async unrestrict(): Promise<void> {
    await this.kubectl(`label namespace ${this.namespace} pod-security.kubernetes.io/enforce-`);
  }

  /** Kubernetes applies `fsGroup` to no hostPath volume, which is all that a test cluster may have. This does. */
  async openClaim(group: number): Promise<void> {
    const volume = await until('the claim', () => this.kubectl(`get pvc ${this.name} -o jsonpath={.spec.volumeName}`));
    const path = await this.kubectl(`get pv ${volume} -o jsonpath={.spec.hostPath.path}`);
    if (!path) return;
    const command = ['sh', '-c', `chgrp ${group} /data && chmod 2770 /data`];
    const volumeMounts = [{ name: 'data', mountPath: '/data' }];
    const spec = {
      restartPolicy: 'Never',
      containers: [{ name: 'main', image: 'busybox', imagePullPolicy: 'IfNotPresent', command, volumeMounts }],
      volumes: [{ name: 'data', hostPath: { path, type: 'DirectoryOrCreate' } }],
    };
    const opener = new Deployed(await freshNamespace(), 'open-claim');
    await opener.kubectl('create -f -', { apiVersion: 'v1', kind: 'Pod', metadata: { name: opener.name }, spec });
    await opener.kubectl(`wait pod/${opener.name} --for=jsonpath={.status.phase}=Succeeded ${ROLLOUT_TIMEOUT}`);
  }

  /** Waits until only pods of the latest template are left, and gives their names. */
  async rolledOut(): Promise<string[]> {
    await this.kubectl(`rollout status deployment/${this.name} ${ROLLOUT_TIMEOUT}`);
    const [replicas, label] = (
      await this.kubectl(`get deployment/${this.name} -o jsonpath={.spec.replicas},{.spec.selector.matchLabels.*}`)
    ).split(',');
    return until('the old pods to go', async () => {
      const pods = (await this.kubectl(`get pods -l app.kubernetes.io/name=${label} -o name`)).trim().split('\n');
      return pods.length === Number(replicas) && pods;
    });
  }

  async logs(): Promise<string> {
    const pods = await this.rolledOut();
    return (await Promise.all(pods.map((pod) => this.kubectl(`logs ${pod}`)))).join('');
  }

  async forwardPort(target = `service/${this.name}`): Promise<string> {
    const forward = new Program('kubectl', ['-n', this.namespace, 'port-forward', target, ':2746']);
    onTestFinished(() => void forward.child.kill());
    return `http://127.0.0.1:${(await forward.printed(/127\.0\.0\.1:(\d+)/))[1]}`;
  }

  /** Once it is rolled out, as a person with a Kubernetes token who may do anything in the namespace. */
  async signIn(target?: string): Promise<Client> {
    await this.rolledOut();
    if (!this.token) {
      await this.kubectl('create serviceaccount person');
      await this.kubectl(
        `create rolebinding person --clusterrole=cluster-admin --serviceaccount=${this.namespace}:person`,
      );
      this.token = (await this.kubectl('create token person')).trim();
    }
    return new Client(await this.forwardPort(target), this.token, this.namespace);
  }
}

/** The names of the namespace's runs in the history. */
export async function archivedNames(api: Client): Promise<string[]> {
  const path = `/api/v1/archived-workflows?namespace=${api.namespace}`;
  const { items } = await api.call<{ items: { metadata: { name: string } }[] | null }>('GET', path);
  return (items ?? []).map(({ metadata }) => metadata.name).sort();
}
