import { Client } from '@/testing/product/client';

/** For an address such as http://127.0.0.1:2747/NAMESPACE. */
export function argoClient(address: string): Client {
  const { origin, pathname } = new URL(address);
  return new Client(origin, process.env.ARGO_TOKEN?.replace(/^Bearer /, '') ?? '', pathname.slice(1) || 'argo');
}
