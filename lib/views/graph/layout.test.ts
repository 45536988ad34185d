import fc from 'fast-check';
import { expect, test } from 'vitest';
import { workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';
import { Outline } from '../outline';
import { fitCamera, neighbour, panToShow } from './camera';
import { cellsOf } from './cells';
import { anchored, boundsOf, layOut } from './layout';
import { CARD_LIMIT, graphOf, lineageOf } from './shape';

const work = (name, more = {}) => ({ name, template: 'work', ...more });
const graph = (play: Play, folds = new Map()) => graphOf(new Outline(play.run), folds);
const card = (id, after: string[] = []) => ({ id, after, form: 'card', children: [], cells: 0 }) as const;
const DIAMOND = workflow({
  dag: {
    tasks: [work('a'), work('b', { depends: 'a' }), work('c', { depends: 'a' }), work('d', { depends: 'b && c' })],
  },
});

test('a diamond is drawn as one, in declared order, and stays as it is while it runs', () => {
  const play = new Play(DIAMOND);
  const before = layOut(graph(play).shape);
  expect(before.placed.map(({ x, y }) => [x, y])).toEqual([
    [0, 34],
    [256, 0],
    [256, 68],
    [512, 34],
  ]);
  expect(layOut(graph(play.drain()).shape)).toEqual(before);
});

test('in any DAG, cards never overlap, wires run rightwards, and no straight part passes under a card', () => {
  const dags = fc.array(fc.uniqueArray(fc.nat(30), { maxLength: 4 }), { minLength: 1, maxLength: 30 });
  fc.assert(
    fc.property(dags, (tasks) => {
      const main = tasks.map((after, index) => card(`${index}`, after.filter((each) => each < index).map(String)));
      const { placed, wires } = layOut({ main, lane: [] });
      const overlap = (a, b) =>
        a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
      expect(placed.filter((a) => placed.some((b) => a !== b && overlap(a, b)))).toEqual([]);
      const joined = wires.flatMap(({ from, to }) => from.flatMap((a) => to.map((b) => `${a}>${b}`)));
      expect(new Set(joined)).toEqual(new Set(main.flatMap(({ id, after }) => after.map((each) => `${each}>${id}`))));
      for (const { points } of wires) {
        const parts = points.slice(1).map((to, i) => ({ ...points[i], width: to.x - points[i].x, height: 0 }));
        expect(parts.filter(({ width }) => width < 0)).toEqual([]);
        expect(parts.filter((part, i) => i % 2 === 0 && placed.some((each) => overlap(part, each)))).toEqual([]);
      }
    }),
    { seed: 7, numRuns: 60 },
  );
});

test('a cycle, as in a spec that is being typed, is still laid out', () => {
  expect(layOut({ main: [card('a', ['b']), card('b', ['a', 'gone'])], lane: [] }).placed).toHaveLength(2);
});

test('two wide groups of steps meet in one point', () => {
  const group = (prefix) => Array.from({ length: 10 }, (_, i) => work(`${prefix}${i}`));
  expect(layOut(graph(new Play(workflow({ steps: [group('a'), group('b')] }))).shape).wires).toHaveLength(20);
});

test('the exit handler has a lane of its own, below the rest', () => {
  const { placed } = layOut(graph(new Play(workflow({ steps: [[work('a')]] }, [], { onExit: 'work' }))).shape);
  const [step, lane, handler] = placed;
  expect(lane.form).toBe('lane');
  expect(lane.y).toBeGreaterThan(step.y + step.height);
  expect(handler.y).toBeGreaterThan(lane.y);
});

test('a large loop is one card, which opens into cells with the failures first', () => {
  const play = new Play(workflow({ steps: [[work('each', { withSequence: { count: 600 } })]] })).fail('each(577:577)');
  const { id } = play.node('each');
  expect(graph(play).shape.main).toMatchObject([{ id, form: 'card' }]);
  expect(graph(play, new Map([[id, true]])).shape.main).toMatchObject([{ form: 'grid', cells: 480 }]);
  const outline = new Outline(play.run);
  const { items, hidden } = cellsOf(outline, outline.find(id)!);
  expect([items[0].label, items[1].label, hidden]).toEqual(['each(577:577)', 'each(0:0)', 120]);
});

test('however much is opened, the cards stay within the limit', () => {
  const wide = { name: 'wide', steps: [Array.from({ length: 40 }, (_, i) => work(`w${i}`))] };
  const calls = Array.from({ length: 20 }, (_, i) => ({ name: `t${i}`, template: 'wide' }));
  const play = new Play(workflow({ steps: [[work('first')], calls] }, [wide]));
  const { items, shape } = graph(play, new Map([...new Outline(play.run).all()].map(({ id }) => [id, true])));
  expect(items.size).toBeLessThanOrEqual(CARD_LIMIT);
  expect(new Set(shape.main.map(({ form }) => form))).toEqual(new Set(['card', 'frame', 'grid']));
});

test('when the shape changes, the card that is looked at stays where it was', () => {
  const before = layOut({ main: [card('a'), card('z', ['a'])], lane: [] });
  const grown = layOut({ main: [card('a'), card('m', ['a']), card('n', ['a']), card('z', ['m', 'n'])], lane: [] });
  expect(anchored(grown, before, { x: 300, y: 0 }).placed.at(-1)).toEqual(before.placed[1]);
});

test('selection lights up what comes before and after, and arrows follow the wires', () => {
  const play = new Play(DIAMOND).drain();
  const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((name) => play.node(name).id);
  const layout = layOut(graph(play).shape);
  expect(lineageOf(graph(play), b)).toEqual(new Set([a, b, d]));
  expect((['left', 'right', 'down', 'up'] as const).map((way) => neighbour(layout, b, way))).toEqual([
    a,
    d,
    c,
    undefined,
  ]);
});

test('the camera centres a small graph at full size, and moves only as far as it must', () => {
  const layout = layOut({ main: [card('a')], lane: [] });
  const pane = { x: 0, y: 100, width: 1008, height: 452 };
  const camera = fitCamera(boundsOf(layout), pane, 0.62);
  expect(camera).toEqual({ x: 400, y: 300, zoom: 1 });
  expect(panToShow(camera, layout.placed[0], pane)).toEqual(camera);
  expect(panToShow(camera, { ...layout.placed[0], x: 1000 }, pane)).toEqual({ ...camera, x: -232 });
});
