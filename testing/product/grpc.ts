import { Client, type ClientReadableStream, credentials, Metadata } from '@grpc/grpc-js';
import { onTestFinished } from 'vitest';
import { decode } from '@/controller/api/grpc/decode';
import { encode } from '@/controller/api/grpc/encode';
import { METHODS } from '@/controller/api/grpc/schema';

interface GrpcOptions {
  /** With it, the client speaks TLS. */
  readonly ca?: string;
  readonly authority?: string;
  readonly headers?: Readonly<Record<string, string>>;
}

/** Calls Argo's gRPC methods by their short names, until the test ends. It shares the server's codec. */
export class GrpcClient {
  private readonly client: Client;
  private readonly metadata: Metadata;

  constructor({ url, token }: { url: string; token?: string }, { ca, authority, headers }: GrpcOptions = {}) {
    const security = ca ? credentials.createSsl(Buffer.from(ca)) : credentials.createInsecure();
    this.client = new Client(new URL(url).host, security, {
      'grpc.enable_http_proxy': 0,
      'grpc.use_local_subchannel_pool': 1,
      'grpc.ssl_target_name_override': 'localhost',
      'grpc.default_authority': authority ?? 'localhost',
    });
    this.metadata = Metadata.fromHttp2Headers({ ...headers, ...(token && { authorization: `Bearer ${token}` }) });
    onTestFinished(() => this.client.close());
  }

  /** A Buffer is sent as it is. */
  stream(shortName: string, request: object = {}): ClientReadableStream<unknown> {
    const method = METHODS.find(({ name }) => name.endsWith(`/${shortName}`));
    const { name = `/other.Service/${shortName}`, requestType = '', replyType = '' } = method ?? {};
    const write = (value: object): Buffer => (Buffer.isBuffer(value) ? value : encode(requestType, value));
    return this.client.makeServerStreamRequest(
      name,
      write,
      (bytes) => decode(replyType, bytes),
      request,
      this.metadata,
    );
  }

  async call(shortName: string, request?: object): Promise<unknown> {
    const [reply] = await this.stream(shortName, request).toArray();
    return reply;
  }
}
