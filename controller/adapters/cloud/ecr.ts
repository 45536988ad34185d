import { ECRClient, GetAuthorizationTokenCommand } from '@aws-sdk/client-ecr';
import { awsClientConfig } from './aws';

/** `user:password` in base64, for every registry of the region that this process's own identity may read. */
export async function ecrToken(
  region: string,
  fips: boolean,
  abortSignal: AbortSignal,
): Promise<{ token: string; expiresMs: number }> {
  const client = new ECRClient({ ...(await awsClientConfig(region)), ...(fips && { useFipsEndpoint: true }) });
  const { authorizationData } = await client.send(new GetAuthorizationTokenCommand({}), { abortSignal });
  const { authorizationToken: token, expiresAt } = authorizationData?.[0] ?? {};
  if (!token) throw new Error('ECR gave no token');
  return { token, expiresMs: expiresAt?.getTime() ?? 0 };
}
