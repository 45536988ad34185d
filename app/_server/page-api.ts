import { headers } from 'next/headers';
import type { Api } from '@/controller/api/service/service';
import { signIn } from './service';

/** The service, as the caller who asked for the page that is being rendered. */
export async function pageApi(): Promise<Api> {
  return signIn(await headers());
}
