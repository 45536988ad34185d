// This process's own identity on Alibaba Cloud, by the SDK's default chain.
import { DefaultCredentialsProvider } from '@alicloud/credentials';

const provider = DefaultCredentialsProvider.builder().build();

export async function alibabaKeys(): Promise<{ accessKeyId: string; accessKeySecret: string; stsToken?: string }> {
  const { accessKeyId, accessKeySecret, securityToken } = await provider.getCredentials();
  return { accessKeyId, accessKeySecret, stsToken: securityToken || undefined };
}
