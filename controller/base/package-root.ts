import { fileURLToPath } from 'node:url';

/** This code runs from dist/. */
export const PACKAGE_ROOT = fileURLToPath(new URL('..', import.meta.url));
