import manifest from '@/package.json';
import type { Context } from '../context';

/** The release of Argo whose API this is. Its CLI warns when a server's tag is not its own. */
const ARGO_RELEASE = 'v4.1.2';

export async function getInfo({ config }: Context): Promise<object> {
  const links = config.links?.map((link) => ({ target: '', ...link })) ?? [];
  return { managedNamespace: config.namespace, links, columns: config.columns ?? [], modals: {} };
}

export async function getVersion(): Promise<object> {
  return {
    version: `${ARGO_RELEASE}+headway.${manifest.version}`,
    gitTag: ARGO_RELEASE,
    compiler: `node ${process.version}`,
    platform: `${process.platform}/${process.arch}`,
    // Argo's clients require these.
    buildDate: '',
    gitCommit: '',
    gitTreeState: '',
    goVersion: '',
  };
}

export async function getUserInfo({ caller }: Context): Promise<object> {
  const { name, email, groups, profile, serviceAccount } = caller;
  if (profile) {
    const { claims, emailVerified } = profile;
    const account = { serviceAccountNamespace: serviceAccount?.namespace, serviceAccountName: serviceAccount?.name };
    return { issuer: claims.iss, subject: claims.sub, name: claims.name, email, emailVerified, groups, ...account };
  }
  const [, serviceAccountNamespace, serviceAccountName] = /^system:serviceaccount:([^:]+):(.+)$/.exec(name) ?? [];
  return { subject: name, name, email, groups, serviceAccountNamespace, serviceAccountName };
}
