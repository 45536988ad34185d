// Beyond a few hundred nodes, a pass takes other paths, so that it can be paused.
import { expect, test } from 'vitest';
import { isEmptyPatch } from '@/lib/model/run';
import { Play } from '@/testing/engine/play';
import { retry, terminate } from './actions';
import { deciding } from './decide';

const ITEMS = 1100;
const CONTEXT = { settings: { mode: 'local' }, references: new Map() };

function loop(fields = {}) {
  const item = { name: 'item', template: 'work', withSequence: { count: String(ITEMS) } };
  const templates = [
    { name: 'main', steps: [[item]], ...fields },
    { name: 'work', container: { image: 'busybox', command: ['true'] } },
  ];
  return new Play(JSON.stringify({ spec: { entrypoint: 'main', templates } })).wait(0);
}

test('its items start in order, up to its parallelism, and a new controller finds nothing to write', () => {
  const play = loop({ parallelism: 700 }).wait(5000);
  expect(play.started.map(({ attempt }) => play.run.nodes.get(attempt.nodeId).index)).toEqual([...Array(700).keys()]);
  const work = deciding(play.run, [{ kind: 'resumed' }], play.nowMs, CONTEXT);
  let [pauses, next] = [0, work.next()];
  for (; !next.done; next = work.next()) pauses += 1;
  expect([pauses > 700, isEmptyPatch(next.value.patch), next.value.effects.length]).toEqual([true, true, 700]);
});

test('a terminate stops every item, and a retry starts each again', () => {
  const play = loop().act(terminate);
  expect([play.phase, play.live.size, play.run.nodes.group('open').size]).toEqual(['Failed', 0, 0]);
  play.act((run, nowMs) => retry(run, {}, nowMs)).wait(0);
  expect([play.phase, play.live.size]).toEqual(['Running', ITEMS]);
});

test('an end that is passed down from the run reaches every item', () => {
  const play = loop();
  const lock = { kind: 'database', type: 'mutex', namespace: 'default', name: 'm' };
  play.obedient = false;
  const work = deciding(play.run, [{ kind: 'lost', nodeId: '', lock }], play.nowMs, CONTEXT);
  let next = work.next();
  while (!next.done) next = work.next();
  const { effects, patch } = next.value;
  expect(effects.filter(({ kind }) => kind === 'stop')).toHaveLength(ITEMS);
  const stopping = [...patch.after.nodes.all()].filter(({ waits }) => waits[0].state === 'stopping');
  expect(stopping).toHaveLength(ITEMS);
});
