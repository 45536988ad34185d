import { expect, test } from 'vitest';
import { testAccess } from '@/testing/artifacts';
import { serve } from '@/testing/server';
import { open } from '.';
import { regionOf } from './client';

test.each([
  ['s3.eu-west-1.amazonaws.com', 'eu-west-1'],
  ['s3-us-gov-west-1.amazonaws.com', 'us-gov-west-1'],
  ['s3-fips.dualstack.us-east-2.amazonaws.com:443', 'us-east-2'],
  ['s3.cn-north-1.amazonaws.com.cn', 'cn-north-1'],
  ['bucket.vpce-1a2b.s3.ap-southeast-2.vpce.amazonaws.com', 'ap-southeast-2'],
  ['s3.amazonaws.com', 'us-east-1'],
  ['minio:9000', 'us-east-1'],
])('a request to %s is signed for %s, unless a region is given', (endpoint, region) => {
  expect([regionOf({ endpoint }), regionOf({ endpoint, region: 'given' })]).toEqual([region, 'given']);
});

test.each([
  [404, 'NoSuchKey', 'removed'],
  [403, 'AccessDenied', 'AccessDenied'],
])('deleting a key that gives %i %s: %s', async (status, code, outcome) => {
  const url = await serve((_request, response) =>
    response.writeHead(status).end(`<Error><Code>${code}</Code></Error>`),
  );
  const bucket = await open({ endpoint: new URL(url).host, insecure: true, bucket: 'b' }, testAccess());
  expect(
    await bucket.delete('dir').then(
      () => 'removed',
      ({ name }) => name,
    ),
  ).toBe(outcome);
});
