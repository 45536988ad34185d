// This process's own identity on AWS, by the SDK's default chain.
import type { S3ClientConfig } from '@aws-sdk/client-s3';
import { OutboundAgent } from '../outbound/agent';

// The SDK is bundled, so its advice about later versions of itself is nothing that a user can act on.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

const TIMEOUT_MS = 15_000;

type ClientConfig = Pick<S3ClientConfig, 'credentials' | 'requestHandler'> & { readonly region?: string };

export async function awsClientConfig(region: string | undefined, roleArn?: string): Promise<ClientConfig> {
  const { fromNodeProviderChain, fromTemporaryCredentials } = await import('./aws-chain');
  const agent = new OutboundAgent({ allowPrivateNetworks: true });
  const requestHandler = {
    httpAgent: agent,
    httpsAgent: agent,
    connectionTimeout: TIMEOUT_MS,
    socketTimeout: TIMEOUT_MS,
  };
  const clientConfig = { ...(region && { region }), requestHandler };
  const own = fromNodeProviderChain({ clientConfig });
  const params = { RoleArn: roleArn, RoleSessionName: 'headway' };
  const credentials = roleArn ? fromTemporaryCredentials({ masterCredentials: own, params, clientConfig }) : own;
  return { ...clientConfig, credentials };
}
