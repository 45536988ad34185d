import { expect, test } from 'vitest';
import { parseViewState, viewStateParams } from './view-state';

const parse = (query: string) => parseViewState(new URLSearchParams(query));

test('a state survives its own link', () => {
  const state = parse(
    'view=tree&nodeId=n&epoch=0&panel=logs&container=db&line=12&q=a+b&hide=succeeded&open=x,y&closed=z',
  );
  const params = Object.entries(viewStateParams(state)).filter(([, value]) => value);
  expect(params).toHaveLength(10);
  expect(parseViewState(new URLSearchParams(params))).toEqual(state);
});

test.each([
  ['tab=workflow&nodeId=n&nodePanelView=inputs-outputs', { nodeId: 'n', panel: 'io' }],
  ['sidePanel=logs:n:wait', { nodeId: 'n', panel: 'logs', container: 'wait' }],
  ['sidePanel=logs', { view: 'logs' }],
  ['sidePanel=yaml:n', { nodeId: 'n', panel: 'yaml' }],
  ['sidePanel=resubmit', { dialog: 'resubmit' }],
  ['tab=timeline', { view: 'timeline' }],
  ['tab=summary', { panel: 'summary', nodeId: undefined }],
  ['view=x&line=-3&epoch=a&panel=y', { view: undefined, line: undefined, epoch: undefined, panel: undefined }],
])('?%s is understood', (query, state) => {
  expect(parse(query)).toMatchObject(state);
});
