// Sets up authentication from `--auth`.

import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { chainAccess } from '@/controller/api/auth/access';
import { kubernetesAccess } from '@/controller/api/auth/reviews';
import { openAccess, type Tokens, tokenAccess } from '@/controller/api/auth/tokens';
import type { SignInOptions } from '@/controller/api/http/sign-in';
import { isLoopback } from '@/controller/base/loopback';
import { HeadwayError } from '@/lib/model/errors';
import type { Setup } from './backend';
import type { AuthWay } from './choices';
import { loadOrCreateToken, READ_ONLY_TOKEN_FILE, TOKEN_FILE } from './data-folder';

export interface AuthOptions extends Setup {
  readonly auth?: readonly AuthWay[];
  readonly host: string;
  readonly tokens: Tokens;
}

export interface Auth extends Omit<SignInOptions, 'sessions'> {
  /** A token that the server generated, and so must show to the user. */
  readonly generatedToken?: string;
}

export function chosenAuthMethods({ auth, mode, config, host, tokens }: AuthOptions): readonly AuthWay[] {
  const onCluster: AuthWay[] = config.sso ? ['kubernetes', 'sso'] : ['kubernetes'];
  const hasToken = mode === 'local' || Boolean(tokens.full ?? tokens.readOnly);
  const methods = auth ?? [...(hasToken ? (['token'] as const) : []), ...(mode === 'local' ? [] : onCluster)];
  const refuse = (reason: string): never => {
    throw new HeadwayError('Invalid', reason);
  };
  if (methods.includes('none') && methods.length > 1) refuse('--auth none cannot be combined with another method');
  if (methods.includes('none') && !isLoopback(host)) {
    refuse(`--auth none would let anybody who can reach ${host} run commands; it is for loopback only`);
  }
  if (mode === 'local' && (methods.includes('kubernetes') || methods.includes('sso') || config.sso)) {
    refuse("Kubernetes tokens and sso get their rights from a cluster's RBAC, so they need --mode cluster or attach");
  }
  if (methods.includes('token') && !hasToken) refuse(`in ${mode} mode, --auth token needs a token in HEADWAY_TOKEN`);
  if (config.sso && !methods.includes('sso'))
    refuse('the config has "sso", but --auth leaves it out; add --auth sso, or drop --auth');
  return methods;
}

export async function openAuth(
  methods: readonly AuthWay[],
  options: AuthOptions,
  kube: KubeClient | undefined,
): Promise<Auth> {
  if (methods.includes('none')) return { access: openAccess };
  const tokens = methods.includes('token') ? await ownTokens(options) : undefined;
  const cluster = kube && methods.includes('kubernetes') ? kubernetesAccess(kube, options.clock) : undefined;
  const singleSignOn =
    kube && methods.includes('sso')
      ? await (await import('./single-sign-on')).openSingleSignOn(options, kube)
      : undefined;
  const generatedToken = options.tokens.full ? undefined : tokens?.full;
  const hints = [
    cluster && 'A Kubernetes token, such as `kubectl create token` prints, gives you its rights.',
    tokens && !generatedToken && "The server's own token is its HEADWAY_TOKEN.",
    generatedToken &&
      'The server\'s own token is in the link that it printed at start, and in the file "token" in its data folder.',
  ];
  // Our own secrets are tried first, so that they are never sent to the cluster.
  const access = chainAccess(
    [tokens && tokenAccess(tokens), singleSignOn, cluster].filter((method) => method !== undefined),
  );
  return { access, singleSignOn, generatedToken, tokenHint: hints.filter(Boolean).join(' ') };
}

/** Only local mode makes up a token: on a cluster it would be printed into a log that many can read. */
async function ownTokens({ tokens: { full, readOnly }, dataDir, mode }: AuthOptions): Promise<Tokens> {
  if (full || mode !== 'local') return { full, readOnly };
  return {
    full: await loadOrCreateToken(dataDir, TOKEN_FILE),
    readOnly: readOnly ?? (await loadOrCreateToken(dataDir, READ_ONLY_TOKEN_FILE)),
  };
}
