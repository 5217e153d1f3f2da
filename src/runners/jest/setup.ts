import '../../common/disposable';
import { flowMatchers } from '../matchers';

declare const expect: { extend(matchers: object): void };

expect.extend(flowMatchers);
