// Runbooks and alerts link to Argo's dashboard with query strings of its own. Those links keep working.
import { runsPath } from '../format/paths';
import type { StringMap } from '../model/objects';
import { termText } from './terms';

/** Our query for one of Argo's list URLs. */
function queryFromArgo(search: URLSearchParams, namespace: string | undefined): string {
  const given = (key: string): string[] => search.getAll(key).filter(Boolean);
  const phases = given('phase').join(',').toLowerCase();
  return [
    ...(namespace ? [termText('namespace', namespace)] : []),
    ...(phases ? [termText('phase', phases)] : []),
    ...given('label').map((selector) => termText('label', selector)),
    ...given('Exact').map((name) => termText('name', name)),
    ...given('Prefix').map((prefix) => termText('name', `${prefix}*`)),
    ...given('createdAfter').map((time) => termText('after', time)),
    ...given('finishedBefore').map((time) => termText('ended', time)),
    ...given('Contains'),
    ...given('q'),
  ].join(' ');
}

/** The values of `parameters[name]=value`. */
export function prefilledParameters(search: URLSearchParams): StringMap {
  return Object.fromEntries(
    [...search].flatMap(([key, value]) => {
      const name = /^parameters\[(.+)\]$/.exec(key)?.[1];
      return name ? [[name, value]] : [];
    }),
  );
}

/** Where one of Argo's list URLs leads, which with its side panel open is the submit page. */
export function pathForArgoList(search: URLSearchParams, namespace = search.get('namespace') ?? undefined): string {
  if (search.get('sidePanel') === 'submit-new-workflow') {
    const kept = new URLSearchParams([...search].filter(([key]) => key !== 'sidePanel'));
    if (namespace) kept.set('namespace', namespace);
    return `/submit?${kept.toString()}`;
  }
  return runsPath(queryFromArgo(search, namespace));
}

/** Argo's report charts the durations of the runs that have some labels. */
export function pathForArgoReport(search: URLSearchParams, namespace?: string): string {
  const labels = search.getAll('labels').map((selector) => ['label', selector]);
  return pathForArgoList(new URLSearchParams([...search, ...labels, ['q', 'sort:-duration']]), namespace);
}

export function isArgoList(search: URLSearchParams): boolean {
  return [
    'namespace',
    'phase',
    'label',
    'Exact',
    'Prefix',
    'Contains',
    'createdAfter',
    'finishedBefore',
    'sidePanel',
  ].some((key) => search.has(key));
}
