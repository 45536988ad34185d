import { describeStoreContract } from '../contract';
import { describeRoundTrips } from './round-trip';
import { openSubject } from './testing';

describeStoreContract('Kubernetes', openSubject);
describeRoundTrips('our CRDs');
