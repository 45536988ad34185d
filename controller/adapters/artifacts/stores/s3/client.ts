import { HeadBucketCommand, S3Client, type S3ClientConfig } from '@aws-sdk/client-s3';
import { awsClientConfig } from '@/controller/adapters/cloud/aws';
import { type ArtifactAccess, IDLE_MS } from '@/controller/ports/artifact-store';
import type { S3Location } from '@/lib/model/artifact';
import { HeadwayError } from '@/lib/model/errors';
import { OutboundAgent } from '../../../outbound/agent';
import { requireOwnIdentity } from '../identity';

const AWS_ENDPOINT = 's3.amazonaws.com';
const DEFAULT_REGION = 'us-east-1';
const REGION_IN_ENDPOINT =
  /(?:^|\.)s3[.-](?:[\w.]+\.)?([a-z]{2}(?:-[a-z]+)+-\d+)\.(?:vpce\.)?amazonaws\.com(?:\.cn)?(?::\d+)?$/;

function endpointOf({ endpoint, insecure }: S3Location): URL {
  const url = `${insecure ? 'http' : 'https'}://${endpoint}`;
  if (!URL.canParse(url) || endpoint?.includes('://')) {
    throw new HeadwayError('Invalid', `the S3 endpoint "${endpoint}" must be a host and a port, with no scheme`);
  }
  return new URL(url);
}

/** AWS refuses a request that is signed for another region than its endpoint's. */
export function regionOf({ region, endpoint = '' }: S3Location): string {
  return region || (REGION_IN_ENDPOINT.exec(endpoint)?.[1] ?? DEFAULT_REGION);
}

async function identityOf(location: S3Location, access: ArtifactAccess): Promise<S3ClientConfig> {
  const { accessKeySecret, secretKeySecret, sessionTokenSecret, roleARN, useSDKCreds } = location;
  if (accessKeySecret?.name && secretKeySecret?.name) {
    const credentials = {
      accessKeyId: (await access.secret(accessKeySecret)).trim(),
      secretAccessKey: (await access.secret(secretKeySecret)).trim(),
      sessionToken: sessionTokenSecret && (await access.secret(sessionTokenSecret)).trim(),
    };
    return { credentials };
  }
  if (roleARN || useSDKCreds) requireOwnIdentity(roleARN ? 'roleARN' : 'useSDKCreds', location, access);
  else if (!location.endpoint?.endsWith('.amazonaws.com') || !access.mayUseOwnIdentity(location)) {
    return { credentials: { accessKeyId: '', secretAccessKey: '' }, signer: { sign: async (request) => request } };
  }
  return { credentials: (await awsClientConfig(regionOf(location), roleARN)).credentials };
}

/** The library follows a redirect to the bucket's region by itself, but cannot send a stream a second time. */
export async function clientForUploads(location: S3Location, access: ArtifactAccess): Promise<S3Client> {
  const client = await clientOf(location, access);
  if (location.endpoint !== AWS_ENDPOINT) return client;
  const region = await client
    .send(new HeadBucketCommand({ Bucket: location.bucket }), { abortSignal: access.signal })
    .then(
      ({ BucketRegion }) => BucketRegion,
      // A refusal names the region too.
      (error) => error.$response?.headers?.['x-amz-bucket-region'],
    );
  return region ? clientOf({ ...location, region }, access) : client;
}

export async function clientOf(location: S3Location, access: ArtifactAccess): Promise<S3Client> {
  const { endpoint, addressingStyle, caSecret } = location;
  const agent = new OutboundAgent(
    access.bucketOutbound ?? access.outbound,
    caSecret && (await access.secret(caSecret)),
  );
  const isAws = endpoint === AWS_ENDPOINT;
  // Alibaba's S3 endpoint takes no bucket in the path.
  const prefersHosts = isAws || Boolean(endpoint?.endsWith('.aliyuncs.com'));
  return new S3Client({
    ...(isAws ? { followRegionRedirects: true } : { endpoint: endpointOf(location).href }),
    ...(await identityOf(location, access)),
    forcePathStyle: addressingStyle ? addressingStyle === 'path' : !prefersHosts,
    region: regionOf(location),
    // Many stores that speak S3 do not know the newer checksums.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    // It would wait for this on a connection of its own making, past the guard and the proxy.
    expectContinueHeader: false,
    logger: { debug() {}, info() {}, warn() {}, error() {} },
    requestHandler: { httpAgent: agent, httpsAgent: agent, connectionTimeout: IDLE_MS, socketTimeout: IDLE_MS },
  });
}
