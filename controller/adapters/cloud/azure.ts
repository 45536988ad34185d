// This process's own identity on Azure, by the SDK's default chain.
import { DefaultAzureCredential } from '@azure/identity';

/** Shared, because it keeps its tokens until they run out. */
export const azureCredential = new DefaultAzureCredential();

export async function azureToken(scope: string): Promise<string> {
  return (await azureCredential.getToken(scope)).token;
}
