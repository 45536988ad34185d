// Real crashes of the built product. The simulator covers far more orders of events; this shows that the model is true.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { hasEnded } from '@/lib/model/phases';
import { headway } from '@/testing/product/cli';
import { isOver, nodeCalled, nodesOf, RefusedError } from '@/testing/product/client';
import { manifest, script, shell, specOf } from '@/testing/product/manifests';
import { intervene, Rescues } from '@/testing/product/rescues';
import { startServer } from '@/testing/product/server';
import { until } from '@/testing/product/until';
import { Random } from '@/testing/simulation/random';

// The core of this suite, which CI runs, is the same at a smaller size.
const KILLS = Number(process.env.HEADWAY_CHAOS_KILLS ?? 50);
const WORKFLOWS_PER_KILL = 4;
const AS_PROCESSES = ['--runtime', 'process'];
const DISK_FULL = /the disk that holds \S+ is full/;

function folder() {
  const path = mkdtempSync(join(tmpdir(), 'headway-chaos-'));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

async function serve(options = {}) {
  const server = await startServer({ args: AS_PROCESSES, ...options });
  onTestFinished(() => server.stop());
  return server;
}

/** Processes with this text in their command line or their environment. */
function processesWith(text) {
  const read = (pid, file) => spawnSync('cat', [`/proc/${pid}/${file}`]).stdout.toString();
  return readdirSync('/proc').filter(
    (pid) => /^\d+$/.test(pid) && (read(pid, 'cmdline') + read(pid, 'environ')).includes(text),
  );
}

/** Steps that each add a line to a file when they run: a daemon, a loop, a step under a mutex and an exit handler. */
function counting(name, ledger) {
  const count = `echo '{{pod.name}}' >> ${ledger}`;
  const steps = [
    [{ name: 'server', template: 'server' }],
    [{ name: 'each', template: 'work', withItems: [1, 2] }],
    [{ name: 'guarded', template: 'guarded' }],
  ];
  const templates = [
    { name: 'main', steps },
    { ...shell('server', `${count}; while :; do sleep 1; done`), daemon: true },
    shell('work', `${count}; sleep 0.{{=1 + len(node.name) % 9}}`),
    {
      ...shell('guarded', `${count}; mkdir ${ledger}.door && rmdir ${ledger}.door`),
      synchronization: { mutexes: [{ name: 'door' }] },
    },
  ];
  return manifest('Workflow', { name }, { ...specOf(...templates), onExit: 'work' });
}

/** A step that runs until the test opens its gate. */
function gated(name, gate) {
  return script(name, `echo run >> ${gate}.runs; until [ -e ${gate} ]; do sleep 0.1; done`);
}

describe('a server that is killed again and again', () => {
  it('ends every accepted workflow, runs each step once, and leaves nothing behind', {
    timeout: 1_200_000,
  }, async () => {
    const server = await serve();
    const ledger = join(folder(), 'ledger');
    const random = new Random(1, 'kills');
    const accepted = [];
    writeFileSync(`${ledger}.rescues`, '');
    const ranIn = (name) =>
      readFileSync(`${ledger}.rescues`, 'utf8')
        .split('\n')
        .flatMap((line) => (line.startsWith(`${name} `) ? line.split(' ')[1] : []));
    const rescues = new Rescues(server.api, {
      prelude: (what) => `echo '{{workflow.name}} ${what}' >> ${ledger}.rescues`,
      hasHung: (name, times) => ranIn(name).length >= times,
    });
    for (let kill = 0; kill < KILLS; kill += 1) {
      for (let i = 0; i < WORKFLOWS_PER_KILL; i += 1) {
        accepted.push((await server.api.submit(counting(`wf-${kill}-${i}`, ledger))).metadata.name);
      }
      await sleep(random.between(0, 1000));
      // The kill then falls between an action's write and its effects, or among them.
      await rescues.act();
      await sleep(random.pick([0, 0, 20, 100]));
      await server.restart('SIGKILL');
    }

    expect(await rescues.finish()).toEqual(rescues.names.map(() => 'Succeeded'));
    for (const name of rescues.names) expect(ranIn(name)).toEqual(['hang', 'hang', 'broken', 'mended', 'last']);

    const ended = [];
    for (const name of accepted) ended.push(await server.api.waitFor(name));
    expect(ended.filter(({ status }) => status.phase !== 'Succeeded').map(({ status }) => status.message)).toEqual([]);
    const lines = readFileSync(ledger, 'utf8').trim().split('\n');
    const steps = ended.flatMap(nodesOf).filter(({ type }) => type === 'Pod');
    expect([lines.length, new Set(lines).size, steps.length]).toEqual(Array(3).fill(accepted.length * 5));
    await until('the last process to go', () => processesWith(ledger).length === 0);
    expect(ended.filter(({ status, metadata }) => status.synchronization || metadata.finalizers?.length)).toEqual([]);
  });
});

describe('actions that race', () => {
  it('are each carried out or refused, stick no run, and leave nothing behind', { timeout: 600_000 }, async () => {
    const { api } = await serve();
    const mark = folder();
    const random = new Random(1, 'races');
    const hang = shell('hang', `trap exit TERM; sleep 600 & wait # ${mark}`);
    const steps = [
      ['hang', 'broken'].map((name) => ({ name, template: name })),
      [{ name: 'last', template: 'broken' }],
    ];
    const spec = {
      ...specOf({ name: 'main', steps }, hang, shell('broken', 'exit 1')),
      synchronization: { mutexes: [{ name: '{{workflow.name}}' }] },
    };
    const actions = {
      ...Object.fromEntries(
        ['suspend', 'resume', 'stop', 'terminate', 'retry'].map((verb) => [verb, (name) => api.act(name, verb)]),
      ),
      restart: (name) => intervene(api, name, { restart: ['hang'] }),
      skip: (name) => intervene(api, name, { skip: [{ step: random.pick(['hang', 'broken']) }] }),
      continue: (name) =>
        intervene(api, name, {
          edit: JSON.stringify(shell('broken', `exit ${random.between(0, 2)} # ${random.next()}`)),
        }),
    };
    const taken = new Set();
    const attempt = (verb, name) =>
      actions[verb](name).then(
        () => taken.add(verb),
        (error) => expect([400, 409], error.message).toContain(error.status),
      );
    const names = [];
    // However slow the machine, it goes on until each kind has also won a race. A skipped step stays so, hence new runs.
    for (let round = 0; round < 30 || taken.size < Object.keys(actions).length; round += 1) {
      if (round % 3 === 0)
        names.push((await api.submit(manifest('Workflow', { name: `wf-${round}` }, spec))).metadata.name);
      await Promise.all(
        names.slice(-4).flatMap((name) => random.list(2, 4, () => attempt(random.pick(Object.keys(actions)), name))),
      );
      await sleep(random.between(0, 150));
    }

    for (const name of names) await attempt('terminate', name);
    const ended = await Promise.all(names.map((name) => api.waitFor(name)));
    expect(ended.flatMap(nodesOf).filter(({ phase }) => !hasEnded(phase))).toEqual([]);
    expect(ended.filter(({ status }) => status.phase === 'Error' || status.synchronization)).toEqual([]);
    await until('the last process to go', () => processesWith(mark).length === 0);
  });
});

describe('one mishap', () => {
  it('SIGTERM ends the server cleanly, and the next one adopts its step', async () => {
    const server = await serve();
    const gate = join(folder(), 'gate');
    await server.api.submit(gated('wf', gate));
    await server.api.waitFor('wf', (workflow) => nodeCalled(workflow, 'wf')?.phase === 'Running');
    expect((await server.halt('SIGTERM')).code).toBe(0);
    writeFileSync(gate, '');
    await server.restart();
    expect((await server.api.waitFor('wf')).status.phase).toBe('Succeeded');
    expect(readFileSync(`${gate}.runs`, 'utf8')).toBe('run\n');
  });

  it('a second server on the same folder says so in one line, and disturbs nothing', async () => {
    const server = await serve();
    const second = await headway(['serve', '--port', '0', '--data-dir', server.dataDir]);
    expect([second.code, second.stderr.trim()]).toEqual([
      1,
      expect.stringMatching(/^[^\n]*another Headway is using the data folder[^\n]*$/),
    ]);
    await server.api.submit(script('wf', 'true'));
    expect((await server.api.waitFor('wf')).status.phase).toBe('Succeeded');
  });

  it('a damaged database is named, and left as it is', async () => {
    const server = await serve();
    await server.api.submit(script('wf', 'true'));
    await server.api.waitFor('wf');
    await server.halt();
    const file = join(server.dataDir, 'headway.db');
    const damaged = readFileSync(file).fill(0xab, 100, 8192);
    writeFileSync(file, damaged);
    const { code, stderr } = await headway(['serve', '--port', '0', '--data-dir', server.dataDir]);
    expect([code, stderr.trim()]).toEqual([1, expect.stringMatching(/^[^\n]*headway\.db[^\n]*damaged[^\n]*$/)]);
    expect(readFileSync(file).equals(damaged)).toBe(true);
  });

  it.each([3_600_000, -3_600_000])('a clock that jumps by %i ms loses no step and sticks no run', async (jumpMs) => {
    const gate = join(folder(), 'gate');
    const jumping = `const now = Date.now; let by = 0; Date.now = () => now() + by; process.on('SIGUSR2', () => { by = ${jumpMs}; });`;
    writeFileSync(`${gate}.mjs`, jumping);
    const server = await serve({ env: { NODE_OPTIONS: `--import ${gate}.mjs` } });
    await server.api.submit(gated('wf', gate));
    await server.api.waitFor('wf', (workflow) => nodeCalled(workflow, 'wf')?.phase === 'Running');
    server.program.child.kill('SIGUSR2');
    writeFileSync(gate, '');
    const { status } = await server.api.waitFor('wf');
    expect([status.phase, readFileSync(`${gate}.runs`, 'utf8')]).toEqual(['Succeeded', 'run\n']);
    expect(status.finishedAt >= status.startedAt).toBe(true);
  });

  it('on a full disk a submit is refused, a run says what it waits for, and it goes on when there is room', async ({
    skip,
  }) => {
    const disk = mkdtempSync(join(tmpdir(), 'headway-disk-'));
    onTestFinished(() => rmSync(disk, { recursive: true, force: true }));
    if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=16m', 'tmpfs', disk]).status !== 0)
      skip('mounting a small disk needs root');
    onTestFinished(() => void execFileSync('umount', ['-l', disk]));
    const server = await serve({ args: [...AS_PROCESSES, '--data-dir', join(disk, 'data')] });
    const pause = { name: 'pause', suspend: { duration: '10' } };
    const steps = [[{ name: 'pause', template: 'pause' }], [{ name: 'work', template: 'work' }]];
    await server.api.submit(
      manifest('Workflow', { name: 'wf' }, specOf({ name: 'main', steps }, pause, shell('work', 'true'))),
    );
    await server.api.waitFor('wf', (workflow) => nodeCalled(workflow, 'pause'));

    const ballast = join(disk, 'ballast');
    expect(() => writeFileSync(ballast, Buffer.alloc(32 << 20))).toThrow(/ENOSPC/);
    const refusal = await server.api.submit(script('other', `# ${'x'.repeat(50_000)}`)).catch((error) => error);
    expect(refusal).toBeInstanceOf(RefusedError);
    expect(refusal.message).toMatch(DISK_FULL);
    await until('the run to say why it waits', async () => DISK_FULL.test((await server.cli(['why', 'wf'])).stdout));
    expect(isOver(await server.api.get('wf'))).toBe(false);

    rmSync(ballast);
    expect((await server.api.waitFor('wf')).status.phase).toBe('Succeeded');
  });
});
