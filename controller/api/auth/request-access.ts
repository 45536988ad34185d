import { HeadwayError } from '@/lib/model/errors';
import type { Access, Caller, Right } from './access';
import { unauthenticated } from './credentials';

/** Records the rights that one request has used, so that a long-lived stream can recheck them. */
export class RequestAccess implements Access {
  private readonly granted = new Map<string, Right>();

  constructor(
    private readonly access: Access,
    private readonly findToken: () => Promise<string | undefined>,
  ) {}

  identify(token: string | undefined): Promise<Caller | undefined> {
    return this.access.identify(token);
  }

  async allows(caller: Caller, right: Right): Promise<boolean> {
    const allowed = await this.access.allows(caller, right);
    if (allowed) this.granted.set(JSON.stringify(right), right);
    return allowed;
  }

  /** Rejects if the session has ended, the token is not valid, or a right that was used has been taken away. */
  async check(): Promise<Caller> {
    const token = await this.findToken();
    const caller = await this.identify(token);
    if (!caller) throw unauthenticated(token);
    for (const right of this.granted.values()) {
      if (await this.access.allows(caller, right)) continue;
      throw new HeadwayError('Forbidden', `${caller.name} may no longer ${right.verb} ${right.resource}`);
    }
    return caller;
  }
}
