import { onTestFinished } from 'vitest';
import { DEPLOY_DIR, freshNamespace } from './cluster';
import { Deployed, helm } from './deployed';
import { headwayImage } from './pod-setup';

/** A release of the chart in a namespace of its own. Both go when the current test ends. */
export class Release extends Deployed {
  static async forTest(): Promise<Release> {
    const namespace = await freshNamespace();
    // Its ClusterRoles bear its name, so that must be unique too.
    const release = new Release(namespace, namespace);
    onTestFinished(() => release.uninstall());
    return release;
  }

  /** Installs or upgrades it. */
  async apply(values: object): Promise<void> {
    const [, repository, tag] = /^(.+):(.+)$/.exec(await headwayImage('whole')) ?? [];
    const args = ['upgrade', '--install', this.name, `${DEPLOY_DIR}chart`, '-n', this.namespace, '--values=-'];
    await helm(args, { image: { repository, tag }, ...values });
  }

  async uninstall(): Promise<void> {
    await helm(['uninstall', this.name, '-n', this.namespace, '--ignore-not-found']);
  }
}
