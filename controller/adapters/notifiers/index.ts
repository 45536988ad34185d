import { secretText } from '@/controller/base/secret';
import { type Endpoint, HTTP_URL, type Receiver } from '@/controller/config/notifications';
import type { Notifier } from '@/controller/ports/notifier';
import type { ObjectStore } from '@/controller/ports/store';
import { HeadwayError } from '@/lib/model/errors';
import { SECRET } from '@/lib/model/kinds';
import type { KeySelector } from '@/lib/model/objects';

/** Secrets are read for each message, so that a new value needs no restart. The clients are loaded with the first. */
export function notifierOf({ webhook, slack, email }: Receiver, objects: ObjectStore, namespace: string): Notifier {
  async function read(selector: KeySelector | undefined): Promise<string | undefined> {
    if (!selector) return undefined;
    const { name, key } = selector;
    const value = secretText(await objects.get(SECRET, { namespace, name }), key);
    if (value === undefined)
      throw new HeadwayError('Unavailable', `it needs the key "${key}" of the Secret ${namespace}/${name}`);
    // `echo` and editors end a value with a newline.
    return value.replace(/\r?\n$/, '');
  }
  async function urlOf({ url, urlSecret }: Endpoint): Promise<string> {
    const address = HTTP_URL.safeParse(url ?? (await read(urlSecret))).data;
    if (!address) throw new HeadwayError('Unavailable', 'its Secret does not hold an http or https URL');
    return address;
  }
  return {
    async send(notice, signal) {
      if (webhook) await (await import('./http')).sendToWebhook(await urlOf(webhook), notice, signal);
      if (slack) await (await import('./http')).sendToSlack(await urlOf(slack), notice, signal);
      if (!email) return undefined;
      const to = email.to ?? (await read(email.toSecret)) ?? '';
      const user = email.username ?? (await read(email.usernameSecret));
      const pass = email.password ?? (await read(email.passwordSecret));
      return (await import('./email')).sendEmail({ ...email, to, user, pass }, notice, signal);
    },
  };
}
