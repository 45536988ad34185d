// This process's own identity on Google Cloud, by the SDK's default chain.
import { GoogleAuth, gaxios } from 'google-auth-library';

// The library would ask a proxy for the metadata server, which only this machine can reach.
gaxios.instance.defaults.noProxy = [/^http:\/\/[^/]+\/computeMetadata\//];

/** Shared, because it keeps its token until that runs out. */
const auth = new GoogleAuth({ scopes: 'https://www.googleapis.com/auth/cloud-platform' });

export async function googleToken(): Promise<{ token: string; expiresMs: number }> {
  const client = await auth.getClient();
  const { token } = await client.getAccessToken();
  if (!token) throw new Error('Google gave no access token');
  return { token, expiresMs: client.credentials.expiry_date ?? 0 };
}
