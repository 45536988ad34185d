// Slash-separated paths, and URLs.

import type { Dict } from '../../value';
import { dict, type FunctionTable, fn, text } from '../signature';
import { prefixed } from './casts';

/** RFC 3986, appendix B, with the user apart from the host. */
const URL_PARTS = /^(?:([^:/?#]+):)?(?:\/\/(?:([^/?#@]*)@)?([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/s;

function clean(path: string): string {
  const isRooted = path.startsWith('/');
  const kept: string[] = [];
  for (const part of path.split('/').filter((each) => each !== '' && each !== '.')) {
    if (part === '..' && kept.length > 0 && kept.at(-1) !== '..') kept.pop();
    else if (part !== '..' || !isRooted) kept.push(part);
  }
  return (isRooted ? '/' : '') + kept.join('/') || '.';
}

function base(path: string): string {
  return path.split('/').findLast(Boolean) ?? (path === '' ? '.' : '/');
}

function extension(path: string): string {
  const dot = path.lastIndexOf('.');
  return dot > path.lastIndexOf('/') ? path.slice(dot) : '';
}

function unescaped(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function urlParse(url: string): Dict {
  const [, scheme = '', userinfo = '', host = '', path = '', query = '', fragment = ''] = URL_PARTS.exec(url) ?? [];
  const isOpaque = scheme !== '' && !path.startsWith('/');
  return new Map(
    Object.entries({
      scheme: scheme.toLowerCase(),
      userinfo,
      host,
      hostname: host.replace(/:\d*$/, '').replace(/^\[|\]$/g, ''),
      path: isOpaque ? '' : unescaped(path),
      opaque: isOpaque ? path : '',
      query,
      fragment: unescaped(fragment),
    }),
  );
}

function urlJoin(parts: Dict): string {
  const part = (name: string, before = '', after = ''): string => {
    const value = text(parts.get(name) ?? '');
    return value && before + value + after;
  };
  const path = part('path').replace(/[ %?#]/g, encodeURIComponent);
  const authority = part('userinfo', '', '@') + part('host');
  const rest = authority ? `//${authority}${path.replace(/^(?=[^/])/, '/')}` : path;
  return part('scheme', '', ':') + (part('opaque') || rest) + part('query', '?') + part('fragment', '#');
}

const PATHS: FunctionTable = {
  base: fn([text], base),
  dir: fn([text], (path) => clean(path.slice(0, path.lastIndexOf('/') + 1))),
  clean: fn([text], clean),
  ext: fn([text], extension),
  isAbs: fn([text], (path) => path.startsWith('/')),
};

export const ADDRESSES: FunctionTable = {
  ...PATHS,
  ...prefixed('os', PATHS),
  urlParse: fn([text], urlParse),
  urlJoin: fn([dict], urlJoin),
};
