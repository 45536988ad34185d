// In the bundle, a dynamic import of a CommonJS package has no named exports. One of this file has.
export { fromNodeProviderChain, fromTemporaryCredentials } from '@aws-sdk/credential-providers';
