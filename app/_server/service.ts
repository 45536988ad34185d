import type { Api, Service } from '@/controller/api/service/service';
import { HeadwayError } from '@/lib/model/errors';

export function service(): Service {
  if (globalThis.headwayService) return globalThis.headwayService;
  throw new HeadwayError('Unavailable', 'the controller is not running: start Headway with `headway serve`');
}

export function signIn(from: Pick<Headers, 'get'>): Promise<Api> {
  const header = (name: string): string | undefined => from.get(name) ?? undefined;
  return service().signIn({ authorization: header('authorization'), cookie: header('cookie'), host: header('host') });
}
