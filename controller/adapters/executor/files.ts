import { readFileSync } from 'node:fs';
import { isRecord, messageOf } from '@/lib/model/json';

export function errorCodeOf(error: unknown): string | undefined {
  return isRecord(error) && typeof error.code === 'string' ? error.code : undefined;
}

export function isMissing(error: unknown): boolean {
  const code = errorCodeOf(error);
  return code === 'ENOENT' || code === 'ENOTDIR';
}

/** For `.catch`: a missing file gives `undefined`, and any other error is rethrown. */
export function unlessMissing(error: unknown): undefined {
  if (isMissing(error)) return undefined;
  throw error;
}

/** Gives `undefined` for a file that is missing, or whose writer has not finished it. */
export function readJsonFile<T>(path: string): T | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    return error instanceof SyntaxError ? undefined : unlessMissing(error);
  }
}

/** An error's message, in plain words where the cause is a full disk. */
export function describeFault(error: unknown): string {
  // A connection that was tried at several addresses has a message for each, and none of its own.
  const message = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  return /\b(ENOSPC|EDQUOT)\b/.test(message) ? `the disk is full (${message})` : message;
}

/** Any text as one path component, which `decodeURIComponent` turns back. */
export function safeName(text: string): string {
  return encodeURIComponent(text).replace(/^\./, '%2E');
}

/** Whether `path` is `folder` or lies under it. Both are absolute and normalised. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** Each path once, and none that lies under another. */
export function outermost(paths: readonly string[]): string[] {
  return [...new Set(paths)].filter((path, _i, all) => !all.some((other) => other !== path && isWithin(other, path)));
}
