// The program of the thread that matches a large pattern against a long line.
import { serveThread } from '@/controller/base/thread';
import { regexSpan } from './regex-span';

serveThread(([pattern, text]: [string, string]) => regexSpan(pattern, text));
