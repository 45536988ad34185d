import { readFile, stat } from 'node:fs/promises';
import { type Parameter, parameterText } from '@/lib/model/template';
import { describeFault, unlessMissing } from './files';

/** The size limit of a Kubernetes object, which bounds a parameter on a cluster. */
export const PARAMETER_LIMIT_BYTES = 1024 * 1024;

/** Where a path of the step's main container can be read. It need not exist. */
export type Locate = (path: string) => Promise<string | undefined>;

/** A missing output is reported without dropping the others. */
export interface Collected<T> {
  readonly found: readonly T[];
  readonly problems: readonly string[];
}

export function withoutFinalNewline(text: string): string {
  return text.endsWith('\n') ? text.slice(0, -1) : text;
}

export async function collectParameters(declared: readonly Parameter[], locate: Locate): Promise<Collected<Parameter>> {
  const found: Parameter[] = [];
  const problems: string[] = [];
  for (const parameter of declared) {
    try {
      found.push(await withValue(parameter, locate));
    } catch (error) {
      problems.push(`output parameter "${parameter.name}": ${describeFault(error)}`);
    }
  }
  return { found, problems };
}

async function withValue(parameter: Parameter, locate: Locate): Promise<Parameter> {
  const { path, default: fallback } = parameter.valueFrom ?? {};
  if (!path) return parameter;
  const file = await locate(path);
  const stats = file === undefined ? undefined : await stat(file).catch(unlessMissing);
  if (file === undefined || !stats?.isFile()) {
    if (fallback != null) return { ...parameter, value: withoutFinalNewline(parameterText(fallback)) };
    throw new Error(`${path}: ${stats ? 'not a regular file' : 'no such file or directory'}`);
  }
  if (stats.size > PARAMETER_LIMIT_BYTES) {
    throw new Error(`${path} has ${stats.size} bytes, and a parameter holds ${PARAMETER_LIMIT_BYTES}; use an artifact`);
  }
  return { ...parameter, value: withoutFinalNewline(await readFile(file, 'utf8')) };
}
