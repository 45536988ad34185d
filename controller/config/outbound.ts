import * as z from 'zod';

/** Where the server itself may connect when a manifest asks: for `http` templates and for artifacts. */
export const OUTBOUND_SCHEMA = z.strictObject({
  /** Loopback, private and link-local addresses. By default allowed in local mode, and refused on a cluster. */
  allowPrivateNetworks: z.boolean().optional(),
  /** Allowed even so: host names, `*.suffix`, addresses and CIDR ranges. */
  allowedHosts: z.array(z.string()).optional(),
});

export type OutboundSettings = z.infer<typeof OUTBOUND_SCHEMA>;
