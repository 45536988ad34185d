import { redirect } from 'next/navigation';

/** Argo's address. Whoever gets this far has signed in. */
export default function LoginPage(): never {
  redirect('/workflows');
}
