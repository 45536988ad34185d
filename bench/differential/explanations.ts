// The differences that are meant. docs/compatibility.md says what Headway does in each case.
import { type Call, callsOf } from '@/lib/model/template';
import type { Comparison, Difference } from './compare';
import type { Outcome } from './outcome';

type Applies = (difference: Difference, comparison: Comparison) => boolean;

const HOOK = /\.onExit|\.hooks\./;
const VALUE = /^(command|inputs|outputs)/;
const ARGO_FAULT =
  /failed to (resolve|evaluate|get a template)|unable to (resolve|evaluate|substitute)|absent optional|invalid (character|operation)|cannot fetch|could not find node|end of JSON input|applying PodSpecPatch/i;

function says({ messages }: Outcome, pattern: RegExp): boolean {
  return Object.values(messages).some((message) => pattern.test(message ?? ''));
}

/** The calls that a node may come from: the generator numbers them within each template. */
function callsNamedIn(node: string, { sample }: Comparison): Call[] {
  const name = node.match(/\.c\d/g)?.at(-1)?.slice(1) ?? 'none';
  return (sample.spec.templates ?? []).flatMap(callsOf).filter((call) => call.name.startsWith(name));
}

/** Whether our text is Argo's with some of the tags that Argo left filled in. */
function fillsMore(theirs: unknown, ours: unknown): boolean {
  const parts = JSON.stringify(theirs ?? '').split(/\{\{.*?\}\}/);
  const pattern = parts.map((part) => part.replace(/\W/g, '\\$&')).join('.*');
  return parts.length > 1 && new RegExp(`^${pattern}$`).test(JSON.stringify(ours ?? ''));
}

const EXPLANATIONS: Readonly<Record<string, Applies>> = {
  'Argo refuses a variable that has a value at run time': (_, { argo }) =>
    argo.phase === 'Refused' && says(argo, /failed to resolve/),
  'Argo waits for ever': (_, { argo }) => argo.phase === 'Stuck',
  'Argo stops at a value that it cannot work out': (_, { argo }) => says(argo, ARGO_FAULT),
  'Argo fails a hook that has to wait for a slot': (_, { argo }) => says(argo, /Max parallelism reached/),
  'Argo leaves a tag as text that has a value here': ({ argo, headway }) => fillsMore(argo, headway),
  "Argo fills in a tag that a step's output holds": ({ kind, argo, headway }) =>
    VALUE.test(kind) && /o\d=\{\{/.test(JSON.stringify(headway)) && fillsMore(headway, argo),
  'Argo loses the result of a step whose name has a tag': ({ kind, argo }, { sample }) =>
    (VALUE.test(kind) || (kind.startsWith('result') && argo === undefined)) &&
    /\{\{(steps|tasks)\.c\d-\{\{/.test(JSON.stringify(sample)),
  "Argo fills an inline template with its caller's variables": ({ kind }, comparison) =>
    (VALUE.test(kind) || kind.startsWith('result')) &&
    Object.entries(comparison.argo.commands).some(
      ([node, command]) =>
        command !== comparison.headway.commands[node] && callsNamedIn(node, comparison).some(({ inline }) => inline),
    ),
  'Argo gives a hook an empty text for what it has not stored': ({ kind, node }, { sample }) =>
    VALUE.test(kind) && HOOK.test(node) && /exitCode|outputs\.result|"crash"/.test(JSON.stringify(sample)),
  'Argo misses a hook of a step that ends quickly': ({ kind, node }) =>
    kind.startsWith('only Headway') && HOOK.test(node),
  'Argo draws other edges around a hook': ({ kind, node, argo, headway }, comparison) =>
    /^(children|outbound)/.test(kind) &&
    (HOOK.test(JSON.stringify([node, argo, headway])) || callsNamedIn(node, comparison).some(({ hooks }) => hooks)),
  'Argo gives an empty loop no list': ({ kind, headway }) =>
    VALUE.test(kind) && JSON.stringify(headway ?? '').includes('[]'),
  'Argo never starts a task that reads a missing output': (_, comparison) =>
    Object.keys(comparison.headway.tree).some(
      (node) =>
        !comparison.argo.tree[node] &&
        !HOOK.test(node) &&
        /\{\{[ =]?[\w.(]*tasks\./.test(JSON.stringify(callsNamedIn(node, comparison))),
    ),
  'Argo fails a DAG for a failure that was tolerated': (_, { argo, headway, sample }) =>
    Object.entries(argo.tree).some(
      ([node, { type, phase }]) => type === 'DAG' && phase === 'Failed' && headway.tree[node]?.phase === 'Succeeded',
    ) && /"failed":true|"hooks"/.test(JSON.stringify(sample)),
};

/** Nothing excuses Headway for refusing what Argo runs, or for getting stuck. */
export function explanationOf(difference: Difference, comparison: Comparison): string | undefined {
  if (['Refused', 'Stuck'].includes(comparison.headway.phase)) return undefined;
  return Object.entries(EXPLANATIONS).find(([, applies]) => applies(difference, comparison))?.[0];
}
