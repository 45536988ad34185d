// The program of the thread in `long-lines.ts`.
import { parentPort } from 'node:worker_threads';
import { regexSpan } from './regex-span';

parentPort?.on('message', ([pattern, text]: [string, string]) => parentPort?.postMessage(regexSpan(pattern, text)));
