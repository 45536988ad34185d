/** Keys and indexes from the top of a manifest down to one of its values. */
export type Path = readonly (string | number)[];

/** Both count from 1. */
export interface Position {
  line: number;
  column: number;
}

export interface Fault {
  /** A warning does not stop a manifest from being stored or run. */
  severity: 'error' | 'warning';
  message: string;
  path: Path;
  /** The part of a long text that is at fault, so that its own line can be found. */
  excerpt?: string;
  position?: Position;
}

export function isError(fault: Fault): boolean {
  return fault.severity === 'error';
}

/** `spec.templates[0].name`. */
export function formatPath(path: Path): string {
  return path
    .map((key) => (typeof key === 'string' && /^[\w-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`))
    .join('')
    .replace(/^\./, '');
}

/** With a file name, in the form that editors follow: `wf.yaml:3:5: error: ...`. */
export function formatFault({ severity, message, path, position }: Fault, file?: string): string {
  const what = path.length > 0 ? `${formatPath(path)}: ${message}` : message;
  if (file === undefined) return position ? `line ${position.line}, column ${position.column}: ${what}` : what;
  return `${file}${position ? `:${position.line}:${position.column}` : ''}: ${severity}: ${what}`;
}
