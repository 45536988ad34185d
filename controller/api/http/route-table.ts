// Finds the route of app/ that Next.js would, since going through Next.js costs more than most routes do.
// Whatever is not plainly a route's, such as a method that it lacks or a malformed path, is left to Next.js.

type Params = Record<string, string | string[]>;
type Handler = (request: Request, segment: { params: Promise<Params> }) => Promise<Response>;
type RouteModule = Readonly<Partial<Record<string, Handler>>>;

export type BoundRoute = (request: Request) => Promise<Response>;

/** `name`, `[name]`, `[...name]` and `[[...name]]`, in the order in which they win. */
const KINDS = ['fixed', 'one', 'some', 'any'] as const;

interface Segment {
  readonly kind: (typeof KINDS)[number];
  readonly name: string;
}

export class RouteTable {
  private readonly routes: readonly { readonly pattern: Segment[]; readonly module: RouteModule }[];

  /** `modules` are by their folders under app/. */
  constructor(
    modules: Readonly<Record<string, RouteModule>>,
    private readonly basePath: string,
  ) {
    this.routes = Object.entries(modules)
      .map(([folder, module]) => ({ pattern: patternOf(folder), module }))
      .sort((a, b) => rankOf(a.pattern).localeCompare(rankOf(b.pattern)));
  }

  find(method = 'GET', target = ''): BoundRoute | undefined {
    const [path = ''] = target.split('?', 1);
    const parts = path.startsWith(`${this.basePath}/`) && partsOf(path.slice(this.basePath.length));
    if (!parts) return undefined;
    for (const { pattern, module } of this.routes) {
      const params = match(pattern, parts);
      if (!params) continue;
      const handler = module[method];
      return handler && ((request) => handler(request, { params: Promise.resolve(params) }));
    }
    return undefined;
  }
}

function patternOf(folder: string): Segment[] {
  return folder
    .split('/')
    .filter((part) => !part.startsWith('('))
    .map((part): Segment => {
      const name = part.replace(/^\[+\.*|\]+$/g, '');
      if (part.startsWith('[[')) return { kind: 'any', name };
      if (part.startsWith('[.')) return { kind: 'some', name };
      return { kind: part.startsWith('[') ? 'one' : 'fixed', name };
    });
}

function rankOf(pattern: readonly Segment[]): string {
  return pattern.map(({ kind }) => KINDS.indexOf(kind)).join('');
}

function partsOf(path: string): string[] | undefined {
  try {
    const parts = path.replace(/\/$/, '').split('/').slice(1).map(decodeURIComponent);
    return path.includes('\\') || parts.some((part) => /^\.{0,2}$/.test(part)) ? undefined : parts;
  } catch {
    return undefined;
  }
}

function match(pattern: readonly Segment[], parts: readonly string[]): Params | undefined {
  const params: Params = {};
  for (const [index, { kind, name }] of pattern.entries()) {
    const part = parts[index];
    if (part === undefined) return kind === 'any' ? params : undefined;
    if (kind === 'some' || kind === 'any') return { ...params, [name]: parts.slice(index) };
    if (kind === 'one') params[name] = part;
    else if (part !== name) return undefined;
  }
  return parts.length === pattern.length ? params : undefined;
}
