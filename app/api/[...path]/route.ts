import { callRouter } from '@/app/_server/router';

export { callRouter as DELETE, callRouter as GET, callRouter as POST, callRouter as PUT };
