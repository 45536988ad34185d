import { describeStoreContract } from '@/testing/contracts/store';
import { openSubject } from '@/testing/stores/kubernetes';
import { describeRoundTrips } from '@/testing/stores/kubernetes-round-trip';

describeStoreContract('Kubernetes', openSubject);
describeRoundTrips('our CRDs');
