import { noSuchRoute, route } from '@/app/_server/route';

// A program gets an error that it can read, not the dashboard's page for a wrong address.
const refuse = route(({ request }) => Promise.reject(noSuchRoute(request)));

export { refuse as DELETE, refuse as GET, refuse as POST, refuse as PUT };
