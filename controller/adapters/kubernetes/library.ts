// By this path the bundle leaves out the library's generated API classes, which take 70 MB and a second to load.
export { KubeConfig } from '@kubernetes/client-node/dist/config.js';
