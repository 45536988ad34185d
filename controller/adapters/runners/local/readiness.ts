import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { connect } from 'node:net';
import { sleep, systemClock, withTimeout } from '@/controller/base/clock';
import { backoffMs } from '@/lib/base/backoff';
import { messageOf } from '@/lib/model/json';
import type { IntOrString, Probe } from '@/lib/model/pod';
import type { LocalRuntime, Unit } from './runtimes/runtime';
import { signalAll } from './supervisor/process-tree';
import type { Command } from './supervisor/supervised';
import type { Workspace } from './workspace';

export const LOOPBACK = '127.0.0.1';
/** Kubernetes waits a whole period between probes. We start sooner and slow down to it. */
const FIRST_PAUSE_MS = 50;
const DEFAULT_PERIOD_SECONDS = 1;
/** A container engine's proxy accepts a connection before it knows whether anybody listens, and then drops it. */
const PROXY_DROP_MS = 100;
/** A probe's command needs time to be set beside the container, which its own timeout does not mean to count. */
const COMMAND_START_MS = 5000;

/** Gives a daemon's address once every container has passed its probe. `notReady` hears why one has not yet. */
export async function untilServing(
  workspace: Workspace,
  signal: AbortSignal,
  notReady: (detail: string) => void,
): Promise<string> {
  const { runtime, plan } = workspace;
  for (const container of [...plan.mains, ...plan.sidecars]) {
    const { name, readinessProbe } = container;
    if (!readinessProbe) continue;
    notReady(`${name} has yet to pass its readiness probe`);
    const onFailure = (reason: string): void => notReady(`${name} fails its readiness probe: ${reason}`);
    await untilPassing(runtime, await workspace.unitOf(container), readinessProbe, signal, onFailure);
  }
  return (await runtime.address?.(workspace, signal)) ?? LOOPBACK;
}

async function untilPassing(
  runtime: LocalRuntime,
  unit: Unit,
  probe: Probe,
  signal: AbortSignal,
  onFailure: (reason: string) => void,
): Promise<void> {
  const { initialDelaySeconds = 0, periodSeconds, successThreshold = 1 } = probe;
  const periodMs = (periodSeconds || DEFAULT_PERIOD_SECONDS) * 1000;
  await sleep(systemClock, initialDelaySeconds * 1000, signal);
  for (let passes = 0, tries = 0; ; tries++) {
    try {
      await probeOnce(runtime, unit, probe);
      if (++passes >= successThreshold) return;
    } catch (error) {
      passes = 0;
      onFailure(messageOf(error));
    }
    const pauseMs = passes > 0 ? periodMs : backoffMs({ firstMs: FIRST_PAUSE_MS, maxMs: periodMs }, tries);
    await sleep(systemClock, pauseMs, signal);
  }
}

export function probedPort({ readinessProbe, ports = [] }: Unit['container']): number | undefined {
  const port: IntOrString | undefined = (readinessProbe?.httpGet ?? readinessProbe?.tcpSocket)?.port;
  if (port === undefined) return undefined;
  return ports.find(({ name }) => name === port)?.containerPort ?? (Number(port) || undefined);
}

async function probeOnce(runtime: LocalRuntime, unit: Unit, { exec, httpGet, timeoutSeconds }: Probe): Promise<void> {
  const timeoutMs = (timeoutSeconds || 1) * 1000;
  if (exec) return probeCommand(await runtime.commandBeside(unit, exec.command), timeoutMs + COMMAND_START_MS);
  const port = probedPort(unit.container);
  if (port === undefined) throw new Error('it names no port of the container');
  // A probe's `host` is not used: it would let a manifest aim the server's requests anywhere.
  const address = (await runtime.reach?.(unit, port)) ?? { host: LOOPBACK, port };
  await withTimeout(systemClock, timeoutMs, async (signal) => {
    const probed = httpGet
      ? probeHttp(address, httpGet, signal)
      : probeTcp(address, signal, runtime.reach !== undefined);
    await probed.catch((error) =>
      Promise.reject(signal.aborted ? new Error(`port ${port} did not answer in time`) : error),
    );
  });
}

async function probeCommand({ argv, env, cwd, secretsFile }: Command, timeoutMs: number): Promise<void> {
  const [program = '', ...args] = argv;
  const secrets = secretsFile === undefined ? [] : [openSync(secretsFile, 'r')];
  const stdio = ['ignore' as const, 'ignore' as const, 'ignore' as const, ...secrets];
  const child = spawn(program, args, { env: env as NodeJS.ProcessEnv, cwd, detached: true, stdio });
  secrets.forEach(closeSync);
  try {
    const [code] = await withTimeout(systemClock, timeoutMs, (signal) => once(child, 'exit', { signal }));
    if (code !== 0) throw new Error(`its command exited with code ${code}`);
  } finally {
    if (child.pid !== undefined) signalAll([-child.pid], 'SIGKILL');
  }
}

async function probeHttp(
  address: { host: string; port: number },
  { path = '/', scheme, httpHeaders = [] }: NonNullable<Probe['httpGet']>,
  signal: AbortSignal,
): Promise<void> {
  const headers = Object.fromEntries(httpHeaders.map(({ name, value }) => [name, value]));
  const options = {
    ...address,
    path: path.replace(/^\/?/, '/'),
    headers,
    signal,
    agent: false,
    rejectUnauthorized: false,
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    (scheme === 'HTTPS' ? httpsRequest : httpRequest)(options, resolve).on('error', reject).end();
  });
  response.destroy();
  const status = response.statusCode ?? 0;
  if (status < 200 || status >= 400) throw new Error(`GET ${options.path} answered ${status}`);
}

async function probeTcp(address: { host: string; port: number }, signal: AbortSignal, proxied: boolean): Promise<void> {
  const socket = connect(address).on('error', () => socket.destroy());
  try {
    await once(socket, 'connect', { signal });
    if (!proxied) return;
    socket.resume();
    await sleep(systemClock, PROXY_DROP_MS);
    if (socket.destroyed && socket.bytesRead === 0) throw new Error('the connection was dropped');
  } finally {
    socket.destroy();
  }
}
