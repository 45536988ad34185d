import { Signer } from '@aws-sdk/rds-signer';
import { awsClientConfig } from './aws';

/** What RDS takes for a password from this process's own identity. Without a region, the SDK finds one. */
export async function rdsToken(
  { host, port, user }: { host: string; port: number; user: string },
  region: string | undefined,
): Promise<string> {
  const { credentials } = await awsClientConfig(region);
  return new Signer({ hostname: host, port, username: user, region, credentials }).getAuthToken();
}
