import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { eventually, Harness } from '@/testing/runners/local';
import { serve } from '@/testing/server';

describe('an http step', () => {
  const data = [{ kind: 'Secret', metadata: { name: 'api' }, stringData: { key: 's3cret\n' } }];
  const create = (settings = {}) => Harness.create({ runtime: 'process', data, ...settings });

  it('sends its body and headers, and gives the response as its result', async () => {
    const url = await serve(async (request, response) =>
      response.end([request.method, request.headers['x-key'], await text(request)].join(' ')),
    );
    const headers = [{ name: 'X-Key', valueFrom: { secretKeyRef: { name: 'api', key: 'key' } } }];
    const report = await (await create()).finish({ http: { url, method: 'POST', headers, body: 'hello' } });
    expect(report).toMatchObject({ phase: 'Succeeded', runtime: 'server', outputs: { result: 'POST s3cret hello' } });
  });

  it('fails on a status other than 2xx, unless its successCondition says otherwise', async () => {
    const url = await serve((_request, response) => response.writeHead(404, { 'x-reason': 'gone' }).end('nothing'));
    const harness = await create();
    const judged = (successCondition) => harness.finish({ http: { url, successCondition } });
    expect(await judged(undefined)).toMatchObject({ phase: 'Failed', message: 'received non-2xx response code: 404' });
    expect((await judged('response.statusCode == 404 && response.headers["X-Reason"][0] == "gone"')).phase).toBe(
      'Succeeded',
    );
    expect(await judged('response.body contains "x"')).toMatchObject({
      phase: 'Failed',
      message: expect.stringContaining('evaluated false'),
    });
    expect((await judged('response.body +')).phase).toBe('Error');
  });

  it('ends when it times out or is stopped', async () => {
    let requests = 0;
    const url = await serve(() => requests++);
    const harness = await create();
    const step = await harness.start({ http: { url } });
    await eventually(() => requests === 1);
    await harness.local.runner.stop(step.attempt);
    expect((await harness.ended(step)).phase).toBe('Failed');
    const late = await harness.finish({ http: { url: `${url}/?key=s3cret`, timeoutSeconds: 1 } });
    expect(late).toMatchObject({ phase: 'Error', message: `GET ${url}/ did not finish in 1s` });
  });

  it('refuses a response that is too large to be a result', async () => {
    const url = await serve((_request, response) => response.end(Buffer.alloc(2 ** 21)));
    expect((await (await create()).finish({ http: { url } })).message).toContain('use an http artifact');
  });

  it('after a restart, is repeated only if that is harmless', async () => {
    const methods = [];
    const url = await serve((request, response) => response.end(String(methods.push(request.method))));
    const harness = await create();
    expect((await harness.finish({ http: { url, method: 'POST' } }, { mustExist: true })).message).toContain(
      'may or may not',
    );
    expect((await harness.finish({ http: { url } }, { mustExist: true })).phase).toBe('Succeeded');
    expect(methods).toEqual(['GET']);
  });

  it("is kept off the server's network when the settings say so", async () => {
    const url = await serve((_request, response) => response.end());
    const harness = await create({ outbound: { allowPrivateNetworks: false } });
    expect(await harness.finish({ http: { url } })).toMatchObject({
      phase: 'Error',
      message: expect.stringContaining('outbound.allowedHosts'),
    });
  });
});
