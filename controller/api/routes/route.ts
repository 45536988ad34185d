import type { ParamKeys, ParamKeyToRecord } from 'hono/types';
import type { UnionToIntersection } from 'hono/utils/types';
import type { Context } from '../service/context';
import type { StreamHost } from './stream';

/** A function of service/: it authorises, validates and acts, and takes and gives plain data. */
type Verb<Input extends unknown[], Output> = (context: Context, ...input: Input) => Output;

/** A request from a caller who has signed in. */
export interface RouteCall<Params = object> extends StreamHost {
  readonly request: Request;
  readonly url: URL;
  readonly params: Params;
  /** The last value of each parameter. */
  readonly query: Readonly<Record<string, string>>;
  /** The body, read up to a limit. */
  readonly json: () => Promise<unknown>;
  /** Runs a verb as the caller. */
  readonly call: <Input extends unknown[], Output>(verb: Verb<Input, Output>, ...input: Input) => Output;
}

type ParamsOf<Path extends string> = UnionToIntersection<ParamKeyToRecord<ParamKeys<Path>>>;

export interface Route {
  readonly method: string;
  /** In Hono's syntax. */
  readonly path: string;
  /** Gives a Response, or data to send as JSON. */
  readonly handle: (call: RouteCall<never>) => unknown;
}

type DeclareRoute = <Path extends string>(path: Path, handle: (call: RouteCall<ParamsOf<Path>>) => unknown) => Route;

function routeFor(method: string): DeclareRoute {
  return (path, handle) => ({ method, path, handle });
}

export const GET = routeFor('GET');
export const POST = routeFor('POST');
export const PUT = routeFor('PUT');
export const DELETE = routeFor('DELETE');
