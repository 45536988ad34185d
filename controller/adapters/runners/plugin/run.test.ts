import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { temporaryFolder } from '@/testing/folder';
import { eventually } from '@/testing/runners/local';
import { stepOf } from '@/testing/runners/pod';
import { freePort, serve } from '@/testing/server';
import { runPlugin } from './run';
import { taskOf } from './task';

const DONE = { node: { phase: 'Succeeded' } };

/** A plugin that gives these replies in turn, and the last for ever. A number is a status, and `hang` no reply. */
async function plugin(name, ...replies) {
  const calls = [];
  const url = await serve(async (request, response) => {
    calls.push({ path: request.url, headers: request.headers, body: await json(request) });
    const reply = replies[Math.min(calls.length, replies.length) - 1];
    if (typeof reply === 'number') response.writeHead(reply).end(`saw ${request.headers.authorization}`);
    else if (reply !== 'hang') response.end(typeof reply === 'string' ? reply : JSON.stringify(reply));
  });
  return { name, url, calls };
}

/** Pauses pass at once. A call times out only when the test says so. */
function start(plugins, template = {}) {
  const [pauses, holds, stopper] = [[], [], new AbortController()];
  let [nowMs, endCall] = [0, undefined];
  const clock = {
    now: () => nowMs,
    after(delayMs, callback) {
      const fire = () => {
        nowMs += delayMs;
        callback();
      };
      if (delayMs === 30_000) endCall = fire;
      else setImmediate(fire, pauses.push(delayMs));
      return () => {};
    },
  };
  const task = taskOf(stepOf({ name: 't', plugin: { hello: { to: 'you' } }, ...template }), plugins);
  const ended = runPlugin(task, { clock, signal: stopper.signal, hold: (hold) => holds.push(hold) });
  return { ended, pauses, holds, clock, stop: () => stopper.abort(), timeOut: () => endCall() };
}

const nobody = async (name) => ({ name, url: `http://127.0.0.1:${await freePort()}` });

describe('a plugin step', () => {
  it("sends the workflow, the template and the token, and takes the plugin's outputs over the declared ones", async () => {
    const outputs = {
      result: 'r',
      parameters: [{ name: 'a', value: 1 }],
      artifacts: [{ name: 'f', s3: { key: 'k' } }],
    };
    const hello = await plugin('hello', { node: { phase: 'Succeeded', message: 'Hi', outputs } });
    const tokenFile = join(temporaryFolder(), 'token');
    writeFileSync(tokenFile, 's3cret\n');
    const parameters = [
      { name: 'a', globalName: 'g', valueFrom: { supplied: {}, default: 'unused' } },
      { name: 'b', valueFrom: { supplied: {}, default: 'd' } },
      { name: 'c', valueFrom: { supplied: {} } },
    ];
    expect(await start([{ ...hello, tokenFile }], { outputs: { parameters } }).ended).toMatchObject({
      phase: 'Succeeded',
      message: 'Hi',
      outputs: {
        ...outputs,
        parameters: [
          { name: 'a', value: '1', globalName: 'g' },
          { name: 'b', value: 'd' },
        ],
      },
    });
    const [{ path, headers, body }] = hello.calls;
    expect([path, headers.authorization]).toEqual(['/api/v1/template.execute', 'Bearer s3cret']);
    expect(body).toEqual({
      workflow: { metadata: { name: 'wf', namespace: 'team', uid: 'run-1' } },
      template: { name: 't', inputs: {}, outputs: { parameters }, metadata: {}, plugin: { hello: { to: 'you' } } },
    });
    const echoing = await plugin('hello', 403);
    expect((await start([{ ...echoing, tokenFile }]).ended).message).toBe('plugin hello: status 403: saw Bearer ***');
  });

  it('asks again after each requeue, only the plugin that took it, and says what that said', async () => {
    const running = { node: { phase: 'Running', message: 'job 7' }, requeue: '20m' };
    const [other, own] = [await plugin('a', {}), await plugin('b', running, { node: { phase: 'Pending' } }, DONE)];
    const { ended, pauses, holds } = start([other, own]);
    expect((await ended).phase).toBe('Succeeded');
    expect([pauses, other.calls.length]).toEqual([[1_200_000, 10_000], 1]);
    expect(holds).toContainEqual({ kind: 'pluginTask', detail: 'b says: job 7' });
  });

  it('is not kept from its plugin by another that is down, and asks the one of its name first', async () => {
    expect((await start([await nobody('down'), await plugin('b', DONE)]).ended).phase).toBe('Succeeded');
    expect((await start([await plugin('a', 500), await plugin('hello', DONE)]).ended).phase).toBe('Succeeded');
  });

  it('fails if every plugin declines', async () => {
    const plugins = [await plugin('a', {}), await plugin('b', 404), await plugin('c', 'null')];
    expect(await start(plugins).ended).toEqual({
      phase: 'Failed',
      message: "no plugin executed the template: 'hello' was declined by a, b, c",
    });
  });

  it.each([
    [{ node: { phase: 'Failed', message: 'no' }, requeue: '1s' }, /^no$/],
    [500, /status 500/],
    [302, /status 302/],
    ['<html>', /not JSON/],
    ['[]', /not a map/],
    [{ node: {} }, /node.phase is not one of/],
    [{ node: { phase: 'Running' }, requeue: 'soon' }, /requeue is not a duration/],
    [{ node: { phase: 'Succeeded', outputs: { parameters: { a: 1 } } } }, /parameters is not a list/],
    [{ node: { phase: 'Succeeded', outputs: { result: 5 } } }, /result is not text/],
    [{ node: { phase: 'Succeeded', outputs: { result: 'x'.repeat(2 ** 20) } } }, /reply is over 750 kB/],
  ])('fails at once on a reply that will not mend (%#)', async (reply, message) => {
    const hello = await plugin('hello', reply);
    expect(await start([hello]).ended).toMatchObject({ phase: 'Failed', message: expect.stringMatching(message) });
    expect(hello.calls).toHaveLength(1);
  });

  it('outlasts a 503 and a call that hangs', async () => {
    const hello = await plugin('hello', 503, 'hang', DONE);
    const { ended, holds, timeOut } = start([hello]);
    await eventually(() => hello.calls.length === 2);
    timeOut();
    expect((await ended).phase).toBe('Succeeded');
    expect(holds.map(({ detail }) => detail)).toEqual([
      'hello',
      expect.stringContaining('status 503'),
      'hello (a call took over 30s); the step fails after 5m without one',
    ]);
  });

  it('fails after five minutes without an answer', async () => {
    const { ended, clock } = start([await nobody('hello')]);
    expect((await ended).message).toBe('timeout: no answer in 5m from plugin hello (connection refused)');
    expect(Math.floor(clock.now() / 60_000)).toBe(5);
  });

  it('with a timeout of its own, waits for a plugin that comes back later than that', async () => {
    const hello = await nobody('hello');
    const { ended, clock } = start([hello], { timeout: '1000h' });
    await eventually(() => clock.now() > 6 * 60_000);
    const server = createServer((_, response) => response.end(JSON.stringify(DONE)));
    onTestFinished(() => server.close().closeAllConnections());
    await once(server.listen(new URL(hello.url).port, '127.0.0.1'), 'listening');
    expect((await ended).phase).toBe('Succeeded');
  });

  it('gives a call up when it is stopped', async () => {
    const hello = await plugin('hello', 'hang');
    const { ended, stop } = start([hello]);
    await eventually(() => hello.calls.length);
    stop();
    await expect(ended).rejects.toThrow('aborted');
  });
});
